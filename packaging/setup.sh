#!/usr/bin/env bash
# Usage: packaging/setup.sh GROUP...
# Installs the missing packages of those groups of debian-packages.txt, gets the models, and configures build/release.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  printf '%s\n' "$@" >&2
  exit 2
}

missing_packages() {
  local group packages package
  while read -r group packages; do
    [[ " $* " == *" $group "* ]] || continue
    for package in $packages; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || echo "$package"
    done
  done <packaging/debian-packages.txt
  # Debian's npm conflicts with the one that comes with other builds of Node.js.
  command -v npm >/dev/null || echo npm
}

install_packages() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=120)
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      fail "Packages are missing, and there is no sudo to install them." "As root, run: apt-get install $*"
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing $*"
  "${apt[@]}" update || echo "Some package lists could not be updated. Trying those at hand."
  "${apt[@]}" install --no-install-recommends "$@" ||
    fail "The packages could not be installed; apt's reason is above." \
      "Check the network and that this is Debian 12, and run this again."
}

if command -v dpkg-query >/dev/null; then
  mapfile -t missing < <(missing_packages "$@")
  if ((${#missing[@]} > 0)); then install_packages "${missing[@]}"; fi
else
  echo "This is not Debian. Install the equivalents of packaging/debian-packages.txt and npm yourself." >&2
fi

models/fetch.sh >/dev/null
# Once it is configured, Ninja runs CMake again whenever that is needed.
[[ -f build/release/build.ninja && -d build/release/share/opscope ]] || cmake --preset release
