#!/usr/bin/env bash
# Holds the target tflite against real interpreters, which are installed once, for this user. See --help.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/opscope-cases/tflite
if ! command -v micromamba >/dev/null; then
  echo "The interpreters come from conda-forge. Install micromamba, and run this again." >&2
  exit 2
fi
[[ -x $prefix/bin/python ]] || micromamba create -y -q -p "$prefix" -c conda-forge python=3.11 tensorflow-cpu=2.19
TF_CPP_MIN_LOG_LEVEL=2 exec "$prefix/bin/python" -B "$(dirname "$0")/survey.py" "$@"
