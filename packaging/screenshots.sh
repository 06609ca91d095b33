#!/usr/bin/env bash
# Takes the pictures and the animation in docs/images from the built program.
# Needs xvfb, xauth, xdotool, imagemagick and ffmpeg, and an idle machine, since the pictures show times.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ${1:-} != --on-display ]]; then
  exec xvfb-run --auto-servernum --server-args='-screen 0 2732x1536x24 -dpi 96' packaging/screenshots.sh --on-display
fi

images=$PWD/docs/images
program=$PWD/build/release/bin/opscope
settings=$(mktemp -d)
trap 'kill "${window:-}" "${recorder:-}" 2>/dev/null || true; rm -rf "$settings"' EXIT
mkdir -p "$settings/opscope" "$images"

# Usage: open_window THEME SCALE ARGUMENT...
open_window() {
  printf '[v1]\nview\\theme=%s\n' "$1" >"$settings/opscope/opscope.conf"
  XDG_CONFIG_HOME=$settings QT_QPA_PLATFORM=xcb QT_SCALE_FACTOR=$2 "$program" "${@:3}" &
  window=$!
  xdotool search --sync --onlyvisible --name opscope windowsize $((1366 * $2)) $((768 * $2)) windowmove 0 0 windowfocus
  xdotool mousemove $((900 * $2)) 10 # where it lights nothing up
  sleep 6
}

close_window() {
  kill "$window"
  wait "$window" || true
}

# Usage: press KEYS SECONDS
press() {
  xdotool key "$1"
  sleep "$2"
}

animate() {
  ffmpeg -loglevel error -nostdin -f x11grab -draw_mouse 0 -framerate 6 -video_size 1366x768 -i "$DISPLAY" -t 12 \
    -codec:v rawvideo "$settings/tour.nut" &
  recorder=$!
  sleep 3.5
  xdotool mousemove 350 355 click 1 mousemove 900 10 # a card, so that the inspector shows a node
  sleep 0.5
  press ctrl+2 1
  press ctrl+9 2.5
  press Home 0
  press ctrl+3 2.5
  press ctrl+4 0
  wait "$recorder"
  ffmpeg -loglevel error -nostdin -y -i "$settings/tour.nut" \
    -vf 'split[a][b];[a]palettegen[colours];[b][colours]paletteuse=dither=bayer:bayer_scale=4' "$images/tour.gif"
}

open_window Dark 2 --source demo
sleep 1.2 # the demo is fading between two photos
import -window root "$images/window-dark.png"
close_window

open_window Dark 1 --source demo --pipeline handpose --target tfjs-webgl --target tfjs-tensorflow
animate
close_window

# The model's path is shown, so it is opened from a folder that says nothing about this machine.
cp build/release/share/opscope/models/nanodet.* "$settings"
cd "$settings"
open_window Light 2 nanodet.json --target tfjs-wasm@3.3.0 --target tfjs-webgl
import -window root "$images/window-light.png"
close_window
