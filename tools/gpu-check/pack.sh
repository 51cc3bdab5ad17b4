#!/bin/sh
# usage: pack.sh OUT PACKAGE...
# Packs run.sh with the packages' tests, the benchmark, the command and their data.
set -eu
out=$1
shift
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

flags='-tags xla -trimpath -ldflags=-s'
go build $flags -o "$stage/bin/" ./cmd/gnnprobe ./bench
for package; do
  go test $flags -c -o "$stage/$package/checks" "$package"
done
git ls-files go.mod testdata 'bench/*.py' 'pkg/*.safetensors' | xargs cp --parents -t "$stage"
cp "$(dirname "$0")/check.sh" "$stage"
mkdir "$stage/data"
cp -R "${GNNPROBE_DATA:?set it to the folder of the data}/planetoid" "$stage/data"
for optional in other/texas other/chameleon ../reference; do
  if [ -d "$GNNPROBE_DATA/$optional" ]; then
    mkdir -p "$stage/data/$optional" && cp -R "$GNNPROBE_DATA/$optional/." "$stage/data/$optional"
  fi
done

mkdir -p "$(dirname "$out")"
# The programs share most of their code, so the dictionary must hold a whole one.
{ cat "$(dirname "$0")/run.sh"; tar -C "$stage" -c . | xz --threads=1 --x86 --lzma2=preset=1,dict=128MiB; } >"$out"
chmod +x "$out"
