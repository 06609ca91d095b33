#!/usr/bin/env bash
# Sets up what is missing, builds everything, and runs every test without a display. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."

packaging/setup.sh build test
cmake --build --preset release --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
exec ctest --preset release --parallel "$(nproc)" "$@"
