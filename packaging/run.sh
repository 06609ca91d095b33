#!/usr/bin/env bash
# Sets up what is missing, builds the two programs, and opens the window. Arguments go to opscope.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/packaging/setup.sh" build >&2
cmake --build "$root/build/release" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target opscope opscope-cli >&2
exec "$root/build/release/bin/opscope" "$@"
