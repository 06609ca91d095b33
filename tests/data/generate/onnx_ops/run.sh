#!/usr/bin/env bash
# Usage: tests/data/generate/onnx_ops/run.sh [OUT.zip SEED...]
# Writes the ONNX cases again, or others from other seeds. ONNX Runtime is installed once, for this user.
set -euo pipefail
here=$(dirname "$0")

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/opscope-cases/onnxruntime
if [[ ! -x $prefix/bin/python ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "ONNX Runtime comes from conda-forge. Install micromamba, and run this again." >&2
    exit 2
  fi
  micromamba create -y -q -p "$prefix" -c conda-forge python=3.11 onnxruntime=1.26.0 onnx=1.22
fi

(($# > 0)) || set -- "$here/../../onnx_ops.zip"
ORT_DISABLE_TELEMETRY=1 exec "$prefix/bin/python" -B "$here/write_cases.py" "$@"
