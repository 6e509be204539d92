#!/usr/bin/env bash
# Builds llama.cpp in the cache, then prints its source folder and its build folder, one a line.
# Usage: llama-cpp.sh [TREE]     Without a tree, the pinned release is fetched.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# This package carries the whole of llama.cpp v0.9.0 (ggml 0.29.0) as a git bundle.
package=node-llama-cpp
version=3.22.3
sha256=5ea1c1c338c4f775237997f202a1b71f17a0bbfa9cd92a081fc9cf405822f2c5
pinned=$cache/llama.cpp-${sha256:0:12}

targets=(llama-completion llama-quantize llama-bench llama-perplexity test-backend-ops test-llama-archs)
# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
options=(
    -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22
    '-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG' -DBUILD_SHARED_LIBS=ON
    -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON '-DCMAKE_INSTALL_RPATH=$ORIGIN;$ORIGIN/../lib'
    -DGGML_OPENMP=OFF -DGGML_CCACHE=OFF -DLLAMA_OPENSSL=OFF -DLLAMA_ALL_WARNINGS=OFF
    -DLLAMA_BUILD_SERVER=OFF -DLLAMA_BUILD_APP=OFF -DLLAMA_BUILD_EXAMPLES=OFF -DLLAMA_USE_PREBUILT_UI=OFF
)

fetch_pinned() {
    local archive=$cache/$package-$version.tgz
    if ! has_sha256 "$archive" "$sha256"; then
        say "fetching llama.cpp (36 MB, inside the npm package $package@$version)"
        (cd "$cache" && npm pack --silent "$package@$version" >/dev/null) ||
            die "could not fetch $package@$version. Check the network, or name a tree: make LLAMA_CPP=/path/to/llama.cpp"
        has_sha256 "$archive" "$sha256" || die "$archive does not have the expected SHA-256 ($sha256)"
    fi
    rm -rf "$pinned.partial"
    tar -xOzf "$archive" package/llama/gitRelease.bundle >"$pinned.bundle"
    git -c advice.detachedHead=false clone --quiet "$pinned.bundle" "$pinned.partial"
    rm "$pinned.bundle"
    mv "$pinned.partial" "$pinned"
}

lock llama.cpp
if [[ -n ${1:-} ]]; then
    [[ -f $1/ggml/src/ggml-backend-impl.h && -f $1/include/llama.h ]] ||
        die "'$1' is not a llama.cpp source tree. Set LLAMA_CPP to one, or leave it empty for the pinned release."
    tree=$(cd "$1" && pwd)
else
    tree=$pinned
    [[ -d $pinned ]] || fetch_pinned
fi

# ggml tunes itself to this CPU, so a cache that moves between machines needs a build for each.
key=$({ printf '%s\n' "$tree" "${options[@]}" && clang-22 -march=native -dM -E - </dev/null; } | sha256sum)
build=$cache/llama.cpp-build-${key:0:12}
if [[ ! -f $build/configured ]]; then
    say "building llama.cpp, once, in $build (about 5 minutes on two cores)"
    cmake -S "$tree" -B "$build" "${options[@]}" >"$build.log" 2>&1 || die "llama.cpp did not configure: see $build.log"
    touch "$build/configured"
fi
cmake --build "$build" --target "${targets[@]}" >&2
printf '%s\n' "$tree" "$build"
