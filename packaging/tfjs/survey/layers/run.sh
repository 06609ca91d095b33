#!/usr/bin/env bash
# Starts survey_layers.py with the real Keras 2, which is installed from conda-forge, once.
set -euo pipefail

tools=${XDG_CACHE_HOME:-$HOME/.cache}/opscope-cases/keras
if [[ ! -x $tools/bin/python ]]; then
  command -v micromamba >/dev/null || { echo "Keras is installed with micromamba. Install that first." >&2 && exit 2; }
  micromamba create -y -q -p "$tools" -c conda-forge python=3.11 tensorflow-cpu=2.19 tf-keras=2.19
fi

here=$(dirname "$0")
export PYTHONPATH=$here/.. PYTHONWARNINGS=ignore TF_ENABLE_ONEDNN_OPTS=0 TF_CPP_MIN_LOG_LEVEL=3
exec "$tools/bin/python" -B "$here/survey_layers.py" "$@"
