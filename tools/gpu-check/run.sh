#!/bin/sh
# usage: gpu-check [check | bench [FLAG...]]
# Runs gnnprobe's reference checks on each of BACKENDS, and then its benchmark
# beside PyTorch on PEERS. docs/backends.md describes it.
set -eu
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 1' INT TERM
tail -n +"$(awk '/^# The archive follows/ { print NR + 1; exit }' "$0")" "$0" | tar -C "$stage" -xJ
cd "$stage"
export PYTHON="${PYTHON:-python3}" GNNPROBE_DATA="$stage/data" GNNPROBE_CACHE="$stage/store"

# JAX's plugin and NVIDIA's wheels are linked as go-xla's installer lays them
# out, so that xla:cuda opens by name, as it does for users.
plugin=$("$PYTHON" -c '
import glob, sys
print(next((f for d in sys.path for f in glob.glob(d + "/jax_plugins/xla_cuda*/xla_cuda_plugin.so")), ""))')
wheels=${plugin%/jax_plugins/*}/nvidia
if [ -z "$plugin" ]; then
  xla=xla:cuda
elif [ -d "$wheels" ]; then
  xla=xla:cuda
  export PJRT_PLUGIN_LIBRARY_PATH="$stage/go-xla/nvidia" GOMLX_CUDA_LIB_DIR="$wheels/cu13/lib:$wheels/cublas/lib"
  mkdir -p "$PJRT_PLUGIN_LIBRARY_PATH"
  ln -s "$wheels"/* "$PJRT_PLUGIN_LIBRARY_PATH"
  ln -s "$plugin" "$PJRT_PLUGIN_LIBRARY_PATH/pjrt_c_api_cuda_plugin.so"
else # conda-forge's plugin, which crashes when it is opened by name
  xla=xla:$plugin
fi
BACKENDS=${BACKENDS:-$xla,cuda}

nvidia-smi --query-gpu=name,driver_version --format=csv,noheader || true
"$PYTHON" -m pip list --format=freeze 2>/dev/null | grep -E '^(jax.*pjrt|torch|torch.geometric)==' || true

status=0
part=${1:-all}
[ $# = 0 ] || shift
if [ "$part" != bench ]; then
  for backend in $(echo "$BACKENDS" | tr , ' '); do
    # Most of a check's time goes to compiling, on one core.
    { echo commands; find . -name checks -type f -exec dirname {} \;; } |
      GNNPROBE_BACKEND=$backend xargs -n 1 -P "$(nproc)" ./check.sh || status=1
  done
fi
if [ "$part" != check ]; then
  cases='start-up|(gnnexplainer|command|train) (texas|cora|pubmed|pubmed-x10) gcn|gnnexplainer pubmed (gat|sage)'
  bin/bench -backends "go,$BACKENDS" -peers "${PEERS:-cuda}" -only "^($cases)" "$@" || status=1
fi
exit $status
# The archive follows.
