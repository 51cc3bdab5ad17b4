#!/bin/sh
# usage: check.sh commands | PACKAGE
# Runs one check on GNNPROBE_BACKEND, in gpu-check's unpacked folder. Checks run
# side by side, so each prints its log in one piece when it ends.
set -u
trap : INT TERM # a check that is stopped still prints its log

commands() {
  set -- --no-cache --data cora
  bin/gnnprobe doctor &&
    bin/gnnprobe train "$@" --out model.safetensors &&
    bin/gnnprobe explain "$@" --weights model.safetensors --top-k 2 --out masks.csv &&
    bin/gnnprobe attack "$@" --weights model.safetensors
}

began=$(date +%s)
if [ "$1" = commands ]; then
  log=$(commands 2>&1)
else
  log=$(cd "$1" && ./checks -test.run "/^${GNNPROBE_BACKEND%%:*}" 2>&1)
fi && verdict=ok || verdict=FAILED
printf '== %s on %s: %s in %d s\n%s\n' "$1" "$GNNPROBE_BACKEND" $verdict $(($(date +%s) - began)) "$log"
[ $verdict = ok ]
