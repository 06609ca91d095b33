#!/usr/bin/env bash
# Takes the pictures in docs/images from the built program, on the demo source. Needs xvfb, xdotool and imagemagick.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ${1:-} != --on-display ]]; then
  exec xvfb-run --auto-servernum --server-args='-screen 0 2732x1536x24 -dpi 96' packaging/screenshots.sh --on-display
fi

settings=$(mktemp -d)
trap 'kill "${window:-}" 2>/dev/null || true; rm -rf "$settings"' EXIT
mkdir -p "$settings/opscope" docs/images

for theme in Dark Light; do
  printf '[v1]\nview\\theme=%s\n' "$theme" >"$settings/opscope/opscope.conf"
  XDG_CONFIG_HOME=$settings QT_QPA_PLATFORM=xcb QT_SCALE_FACTOR=2 build/release/bin/opscope --source demo &
  window=$!
  sleep 1.8
  # Select the landmark model's first convolution, and leave the pointer where it lights nothing up.
  xdotool mousemove 1360 548 click 1 mousemove 1600 20
  sleep 0.7
  import -window root "docs/images/window-${theme,,}.png"
  kill "$window"
  wait "$window" || true
done
