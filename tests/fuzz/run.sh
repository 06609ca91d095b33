#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh [SECONDS [PARSER...]]
# Fuzzes each parser (default: all, for 600 seconds each), FUZZ_JOBS at a time. The corpus, the log and any finding
# stay in build/asan/fuzz/PARSER, and the next run goes on from there.
set -euo pipefail
cd "$(dirname "$0")/../.."

fuzzer=build/asan/test-bin/opscope-fuzz
seconds=${1:-600}

fuzz() {
  local folder=build/asan/fuzz/$1 status=0
  mkdir -p "$folder/corpus"
  OPSCOPE_SOURCE_DIR=$PWD OPSCOPE_FUZZ_PARSER=$1 OPSCOPE_FUZZ_SEEDS=$folder/corpus UBSAN_OPTIONS=print_stacktrace=1 \
    "$fuzzer" -max_total_time="$seconds" -timeout=60 -print_final_stats=1 -artifact_prefix="$folder/" \
    "$folder/corpus" >"$folder/log" 2>&1 || status=1
  echo "$1: $(grep -E '^(Done|SUMMARY)' "$folder/log" | tail -n 1)"
  return "$status"
}

packaging/setup.sh build sanitize
[[ -f build/asan/build.ninja ]] || cmake --preset asan
cmake --build --preset fuzz --parallel "$(nproc)"

export -f fuzz
export fuzzer seconds
# shellcheck disable=SC2016 # the inner shell expands it
if (($# > 1)); then printf '%s\n' "${@:2}"; else "$fuzzer"; fi |
  xargs -n 1 -P "${FUZZ_JOBS:-$(nproc)}" bash -c 'fuzz "$1"' fuzz
