#!/bin/sh
# Usage: need.sh PROGRAM...
# Installs each program that is missing, with the system's package manager.
set -eu
PATH=$PATH:/usr/sbin:/sbin

have() { command -v "$1" >/dev/null 2>&1; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install() {
    if have apt-get; then
        as_root apt-get update -qq || true # one dead source does not rule out the others
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1"
    elif have dnf; then as_root dnf install -y -q "$1"
    elif have pacman; then as_root pacman -S --noconfirm --needed "$1"
    elif have apk; then as_root apk add "$1"
    elif have brew; then brew install "$1"
    else return 1
    fi
}

for program in "$@"; do
    have "$program" && continue
    case $program in
        bwrap) package=bubblewrap ;;
        ip) package=iproute2 ;;
        ssh) package=openssh-client ;;
        sshd) package=openssh-server ;;
        systemd-analyze) package=systemd ;;
        unshare) package=util-linux ;;
        *) package=$program ;;
    esac
    echo "Installing $package..." >&2
    install "$package" >&2 || { echo "Could not install $package. Install it yourself, then try again." >&2; exit 1; }
done
