#!/bin/sh
# usage: gpu-check [check | bench [FLAG...]]
# Runs gnnprobe's reference checks on each of BACKENDS, and then its benchmark
# beside PyTorch on PEERS. docs/backends.md describes it.
set -eu
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
tail -n +"$(awk '/^# The archive follows/ { print NR + 1; exit }' "$0")" "$0" | tar -C "$stage" -xJ
cd "$stage"

export PYTHON="${PYTHON:-python3}" GNNPROBE_DATA="$stage/data"
if [ -z "${BACKENDS:-}" ]; then
  plugin=$("$PYTHON" -c 'import glob, sys; print(next((f for d in sys.path for f in glob.glob(d + "/jax_plugins/xla_cuda*/xla_cuda_plugin.so")), "cuda"))')
  BACKENDS="xla:$plugin,cuda"
fi

status=0
part=${1:-all}
[ $# = 0 ] || shift
if [ "$part" != bench ]; then
  for backend in $(echo "$BACKENDS" | tr , ' '); do
    for checks in */*/checks; do
      echo "== ${checks%/checks} on $backend"
      (cd "${checks%/checks}" && GNNPROBE_BACKEND=$backend ./checks -test.run "/^${backend%%:*}") || status=1
    done
  done
fi
if [ "$part" != check ]; then
  bin/bench -backends "go,$BACKENDS" -peers "${PEERS:-cuda}" \
    -only '^(start-up|(gnnexplainer|command|train) (texas|cora|pubmed|pubmed-x10) gcn|gnnexplainer pubmed (gat|sage))' "$@" || status=1
fi
exit $status
# The archive follows.
