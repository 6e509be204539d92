#!/usr/bin/env bash
# Configures build/ if need be, and builds a target. Usage: build.sh TARGET
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

tree=${BASALT_LLAMA_CPP:-}
[[ -z $tree ]] || tree=$(realpath -m -- "${tree/#\~\//$HOME/}")
cd "$root"
scripts/install-packages.sh build

# A tree that the user named stays chosen until `make clean`, and is rebuilt whenever it is named.
options=()
[[ -z $tree ]] || options+=("-DLLAMA_CPP=$tree")
[[ -z ${BASALT_WERROR:-} ]] || options+=(-DBASALT_WERROR=ON)
if [[ ! -f build/build.ninja ]] || ((${#options[@]} > 0)); then
    cmake --preset default --log-level=WARNING "${options[@]}"
fi
cmake --build --preset default --target "$1"
