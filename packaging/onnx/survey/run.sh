#!/usr/bin/env bash
# Starts one of the scripts here with ONNX and ONNX Runtime, which are installed from conda-forge, once.
#   run.sh survey [--help]   writes resources/targets/onnx/survey.json
#   run.sh hold [--help]     holds opscope's verdicts against the real runtimes
set -euo pipefail

packages=(python=3.11 onnx=1.22 'onnxruntime=1.26.0=*cpu')
tools=${XDG_CACHE_HOME:-$HOME/.cache}/opscope-tests/survey/onnx/python
if [[ ! -f $tools/installed || $(<"$tools/installed") != "${packages[*]}" ]]; then
  command -v micromamba >/dev/null || { echo "ONNX is installed with micromamba. Install that first." >&2 && exit 2; }
  rm -rf "$tools"
  micromamba create -y -q -p "$tools" -c conda-forge "${packages[@]}"
  echo "${packages[*]}" >"$tools/installed"
fi

ORT_DISABLE_TELEMETRY=1 exec "$tools/bin/python" -B "$(dirname "$0")/${1:?Name a script: survey or hold}.py" "${@:2}"
