# shellcheck shell=bash
# Installers for the CI scripts. Each does nothing if its programs are already there.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

debian_packages() {
  if ! dpkg-query --status "$@" >/dev/null 2>&1; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
  fi
}
