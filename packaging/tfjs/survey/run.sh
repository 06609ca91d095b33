#!/usr/bin/env bash
# Starts survey.py with the real TensorFlow, which is installed from conda-forge, once.
set -euo pipefail

packages=(python=3.11 tensorflow-cpu=2.19)
tools=${XDG_CACHE_HOME:-$HOME/.cache}/opscope-tests/survey/tensorflow
if [[ ! -f $tools/installed || $(<"$tools/installed") != "${packages[*]}" ]]; then
  command -v micromamba >/dev/null || { echo "TensorFlow is installed with micromamba. Install that first." >&2 && exit 2; }
  rm -rf "$tools"
  micromamba create -y -q -p "$tools" -c conda-forge "${packages[@]}"
  echo "${packages[*]}" >"$tools/installed"
fi

# oneDNN's kernels differ from TensorFlow's own in what they accept.
TF_ENABLE_ONEDNN_OPTS=0 TF_CPP_MIN_LOG_LEVEL=3 exec "$tools/bin/python" -B "$(dirname "$0")/survey.py" "$@"
