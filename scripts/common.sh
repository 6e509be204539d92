# shellcheck shell=bash
# What every script shares: where things live, and how to speak to the user.

# shellcheck disable=SC2034 # read by the scripts that source this file
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${BASALT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/basalt}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)

say() { printf 'basalt: %s\n' "$*" >&2; }

die() {
    say "$@"
    exit 1
}

# lock NAME: waits for other checkouts that are filling the same part of the cache.
lock() {
    exec 9>"$cache/$1.lock"
    flock -n 9 || { say "waiting for another process that is preparing $1" && flock 9; }
}

# has_sha256 FILE HASH
has_sha256() { [[ -f $1 && $(sha256sum <"$1") == "$2  -" ]]; }
