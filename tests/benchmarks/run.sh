#!/usr/bin/env bash
# Usage: tests/benchmarks/run.sh [--install] (race PEER THREADS MODEL... | frame | memory FRAMES)
# Builds and runs the benchmark. --install first gets the peer: OpenVINO from conda-forge, or TensorFlow.js from npm.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build/release
openvino=${OPENVINO_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/opscope/openvino}

"$root/packaging/setup.sh" build >&2
cmake --build "$build" --target opscope-benchmark opscope-cli >&2

if [[ ${1:-} == --install ]]; then
  shift
  if [[ ${2:-} == tfjs-* ]]; then
    "$build/bin/opscope-cli" install "$2" >&2
  elif [[ ! -d $openvino ]]; then
    micromamba create -y -q -p "$openvino" -c conda-forge libopenvino=2026.4.0 libopenvino-intel-cpu-plugin \
      libopenvino-tensorflow-lite-frontend >&2
  fi
fi

if [[ ${2:-} == openvino ]]; then
  libraries=("$openvino"/lib/libopenvino_c.so*)
  if [[ ! -e ${libraries[0]} ]]; then
    echo "OpenVINO is not in $openvino. Run this again with --install, which needs micromamba." >&2
    exit 2
  fi
  # OpenVINO needs its own, newer C++ library and oneTBB, which ours can use too.
  export OPENVINO_LIBRARY=${libraries[0]} LD_PRELOAD="$openvino/lib/libstdc++.so.6 $openvino/lib/libtbb.so.12"
fi
exec "$build/test-bin/opscope-benchmark" "$@"
