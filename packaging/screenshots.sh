#!/usr/bin/env bash
# Takes the pictures in docs/images from the built program. Needs xvfb, xauth, xdotool and imagemagick.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ${1:-} != --on-display ]]; then
  exec xvfb-run --auto-servernum --server-args='-screen 0 2732x1536x24 -dpi 96' packaging/screenshots.sh --on-display
fi

images=$PWD/docs/images
program=$PWD/build/release/bin/opscope
settings=$(mktemp -d)
trap 'kill "${window:-}" 2>/dev/null || true; rm -rf "$settings"' EXIT
mkdir -p "$settings/opscope" "$images"

# Usage: open_window THEME ARGUMENT...
open_window() {
  printf '[v1]\nview\\theme=%s\n' "$1" >"$settings/opscope/opscope.conf"
  XDG_CONFIG_HOME=$settings QT_QPA_PLATFORM=xcb QT_SCALE_FACTOR=2 "$program" "${@:2}" &
  window=$!
  xdotool search --sync --onlyvisible --name opscope windowfocus
  sleep 2
}

# The pointer is left where it lights nothing up.
take() {
  xdotool mousemove 1600 20
  sleep 0.7
  import -window root "$images/$1.png"
  kill "$window"
  wait "$window" || true
}

open_window Dark --source demo
xdotool mousemove 1400 556 click 1 # the landmark model's first convolution
take window-dark

# The model's path is shown, so it is opened from a folder that says nothing about this machine.
cp build/release/share/opscope/models/nanodet.* "$settings"
cd "$settings"
open_window Light nanodet.json --target tfjs-wasm@3.3.0
xdotool mousemove 1752 1266 click 1 # Next node
take window-light
