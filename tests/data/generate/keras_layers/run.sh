#!/usr/bin/env bash
# Usage: tests/data/generate/keras_layers/run.sh [OUT.tar.xz --all]
# Writes the Keras cases again. Keras 2, Keras 3 and TensorFlow.js are installed once, for this user.
set -euo pipefail
here=$(dirname "$0")

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/opscope-cases/keras
if [[ ! -x $prefix/bin/python ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "Keras comes from conda-forge. Install micromamba, and run this again." >&2
    exit 2
  fi
  micromamba create -y -q -p "$prefix" -c conda-forge python=3.11 tensorflow-cpu=2.19 tf-keras=2.19
fi
[[ -d $prefix/tfjs ]] || npm install --silent --ignore-scripts --prefix "$prefix/tfjs" @tensorflow/tfjs@4.22.0

export TF_ENABLE_ONEDNN_OPTS=0 TF_CPP_MIN_LOG_LEVEL=3 PYTHONWARNINGS=ignore
exec "$prefix/bin/python" -B "$here/write_cases.py" "${1:-$here/../../keras_layers.tar.xz}" "$prefix/tfjs/node_modules" "${@:2}"
