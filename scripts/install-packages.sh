#!/usr/bin/env bash
# Names the system packages that a task lacks, and installs them where there is apt.
# Usage: install-packages.sh build|lint
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

missing=()
program() { command -v "$1" >/dev/null || missing+=("$2"); }
header() {
    local prefix
    for prefix in /usr /usr/local "$(llvm-config-22 --prefix 2>/dev/null || true)"; do
        [[ -e $prefix/include/$1 ]] && return
    done
    missing+=("$2")
}

case $1 in
build)
    program cmake cmake
    program ninja ninja-build
    program git git
    program curl curl
    program python3 python3
    program clang++-22 clang-22
    program ld.lld-22 lld-22
    program qemu-hexagon qemu-user
    [[ -n ${BASALT_LLAMA_CPP:-} ]] || program npm npm
    header llvm/MC/MCInst.h llvm-22-dev
    header c++/v1/__config libc++-22-dev
    header zlib.h zlib1g-dev
    header zstd.h libzstd-dev
    header CLI/CLI.hpp libcli11-dev
    header fmt/format.h libfmt-dev
    header nlohmann/json.hpp nlohmann-json3-dev
    header gtest/gtest.h libgtest-dev
    ;;
lint)
    program clang-format-22 clang-format-22
    program clang-tidy-22 clang-tidy-22
    program shellcheck shellcheck
    python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
    ;;
*) die "usage: install-packages.sh build|lint" ;;
esac

((${#missing[@]} > 0)) || exit 0
say "missing packages, by their Debian names: ${missing[*]}"
command -v apt-get >/dev/null || die "there is no apt here. Install your system's equivalents, then run this again."

as_root=()
if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
fi
# One unreachable source should not stop an installation from the others.
"${as_root[@]}" apt-get update -qq || true
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "${missing[@]}" ||
    die "apt could not install them. If your release has no LLVM 22, add LLVM's own apt repository and run this again."
