#!/usr/bin/env bash
# Usage: packaging/arm/test.sh
# Cross-compiles the simd backend for aarch64, and runs its kernels' tests under qemu-user. Debian's libraries for Arm
# are unpacked into the cache folder, so the machine's own packages stay as they are.
set -euo pipefail
cd "$(dirname "$0")/../.."
packaging/setup.sh build arm

cache=${XDG_CACHE_HOME:-$HOME/.cache}/opscope-tests/arm
sysroot=$cache/sysroot
if [[ ! -f $sysroot/unpacked ]]; then
  mkdir -p "$cache/lists/partial" "$cache/archives/partial" "$sysroot"
  touch "$cache/status"
  apt=(apt-get -q -y -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$cache"
    -o "Dir::State::status=$cache/status" -o "Dir::Cache=$cache" -o Debug::NoLocking=true)
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends libhwy-dev libtbb-dev libfmt-dev libeigen3-dev \
    libjpeg-dev libpng-dev libqt6test6
  # Only for its headers: what it depends on is for windows.
  (cd "$cache/archives" && "${apt[@]}" download qt6-base-dev)
  for package in "$cache"/archives/*.deb; do dpkg-deb -x "$package" "$sysroot"; done
  touch "$sysroot/unpacked"
fi

cmake -S packaging/arm -B build/arm -G Ninja -DSYSROOT="$sysroot"
cmake --build build/arm --parallel "$(nproc)"
ctest --test-dir build/arm --output-on-failure -j "$(nproc)"
