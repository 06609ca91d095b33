#!/usr/bin/env bash
# Usage, as root: packaging/try-on-bare-debian.sh source [CCACHE_DIR] | package FILE.deb
# Makes a minimal Debian 12 in build/bare with debootstrap, and as an ordinary user there either runs the README's two
# commands in a clone of HEAD, or installs the package and uses it. A copy of CCACHE_DIR shortens the build.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
system=$root/build/bare/${1:-}

# The mounts end with their namespace, so that deleting the folder can never reach this machine's own.
inside() {
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount bash -c 'mount -t proc proc "$1/proc" && mount --rbind /dev "$1/dev" && exec chroot "$@"' inside \
    "$system" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive "$@"
}

as_user() {
  inside runuser -u user -- env HOME=/home/user LANG=C.UTF-8 NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt \
    bash -ec "cd; $1"
}

bootstrap() {
  rm -rf --one-file-system "$system"
  mkdir -p "$system"
  debootstrap --variant=minbase bookworm "$system" >/dev/null
  # It reaches the network as this machine does.
  apt-config dump | grep -E '^Acquire::(Check-|https?::Proxy)' >"$system/etc/apt/apt.conf.d/99host" || true
  cp /etc/hosts "$system/etc"
  cp -r /usr/local/share/ca-certificates "$system/usr/local/share"
  inside useradd --create-home user
  inside apt-get -q update
}

# The window passes where it is still open after ten seconds, which timeout reports as 124.
stays_open() { echo "status=0; timeout 10 $1 || status=\$?; test \$status = 124"; }

try_source() {
  inside apt-get -q -y install --no-install-recommends git sudo
  echo 'user ALL=(ALL) NOPASSWD: ALL' >"$system/etc/sudoers.d/user"
  git clone -q --bare --no-local "$root" "$system/home/user/origin.git"
  if [[ -n ${1:-} ]]; then mkdir "$system/home/user/.cache" && cp -r "$1" "$system/home/user/.cache/ccache"; fi
  inside chown -R user: /home/user
  as_user 'git clone -q file:///home/user/origin.git opscope; opscope/packaging/run.sh --version'
  as_user "$(stays_open 'opscope/packaging/run.sh -platform offscreen')"
  as_user 'cd opscope; ./packaging/test.sh'
}

try_package() {
  cp "$1" "$system/tmp/opscope.deb"
  inside apt-get -q -y install --no-install-recommends /tmp/opscope.deb
  as_user 'opscope-cli hands demo --frames 30'
  inside apt-get -q -y install --no-install-recommends xvfb xauth
  as_user "xvfb-run -a bash -c '$(stays_open opscope)'"
}

if [[ ${1:-} != source && ! (${1:-} == package && -f ${2:-}) ]]; then
  sed -n '2s/^# //p' "$0" >&2
  exit 2
fi
bootstrap
if [[ $1 == source ]]; then try_source "${2:-}"; else try_package "$2"; fi
echo "It works on a bare Debian 12."
