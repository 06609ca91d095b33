#!/usr/bin/env bash
# Usage: tests/benchmarks/run.sh openvino THREADS [MODEL...] | tflite [MODEL...] | onnxruntime MODEL[:SHAPE]...
#                                | tfjs MODEL... | frame | memory FRAMES | window SECONDS [MODEL]
# Builds and runs a benchmark. A race first installs its peer: TensorFlow.js from npm, and the others from conda-forge.
# Without models, TFLite is raced on common architectures in float32, dynamic range and int8, which are made once.
# Without models, OpenVINO is raced on the four hand models, and then on those of vision-models.txt.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build/release
cache=${XDG_CACHE_HOME:-$HOME/.cache}/opscope

"$root/packaging/setup.sh" build >&2
cmake --build "$build" --target opscope-benchmark opscope-cli >&2

# Usage: install_peer FOLDER PACKAGE...
install_peer() {
  [[ ! -d $1 ]] || return 0
  command -v micromamba >/dev/null || { echo "The peer is installed with micromamba. Install that first." >&2 && exit 2; }
  micromamba create -y -q -p "$1" -c conda-forge "${@:2}" >&2
}

case ${1:-} in
  tflite | onnxruntime)
    prefix=${PEER_PREFIX:-$cache/$1}
    if [[ $1 == tflite ]]; then
      install_peer "$prefix" python=3.11 tensorflow-cpu=2.19
    else
      install_peer "$prefix" python=3.11 'onnxruntime=1.26.0=*cpu'
    fi
    if [[ $* == tflite ]]; then
      [[ -f $cache/architectures/cases.json ]] ||
        "$prefix/bin/python" -B "$root/tests/benchmarks/make_architectures.py" "$cache/architectures" >&2
      set -- tflite "$cache"/architectures/*.tflite
    fi
    ORT_DISABLE_TELEMETRY=1 exec "$prefix/bin/python" -B "$root/tests/benchmarks/race.py" "$build/bin/opscope-cli" "$@"
    ;;
  window)
    cmake --build "$build" --target opscope-window-benchmark >&2
    exec "$build/test-bin/opscope-window-benchmark" "${@:2}"
    ;;
  tfjs)
    release=4.22.0
    XDG_DATA_HOME=$cache/test-data "$build/bin/opscope-cli" install "tfjs-wasm@$release" >&2
    exec node "$root/tests/benchmarks/race_tfjs.js" "$build/bin/opscope-cli" "$cache/test-data/opscope/tfjs/$release" "${@:2}"
    ;;
  openvino)
    prefix=${OPENVINO_PREFIX:-$cache/openvino}
    install_peer "$prefix" libopenvino=2026.4.0 libopenvino-intel-cpu-plugin libopenvino-tensorflow-lite-frontend
    libraries=("$prefix"/lib/libopenvino_c.so*)
    # OpenVINO needs its own, newer C++ library and oneTBB, which ours can use too.
    export OPENVINO_LIBRARY=${libraries[0]} LD_PRELOAD="$prefix/lib/libstdc++.so.6 $prefix/lib/libtbb.so.12"
    if (($# == 2)); then
      "$build/test-bin/opscope-benchmark" "$@" "$build"/share/opscope/models/*.tflite
      mapfile -t folders < <(LD_PRELOAD='' "$root/models/fetch.sh" "$root/tests/benchmarks/vision-models.txt")
      mapfile -t models < <(find "${folders[@]}" -name '*.tflite' | sort)
      set -- "$@" "${models[@]}"
    fi
    ;;
esac
exec "$build/test-bin/opscope-benchmark" "$@"
