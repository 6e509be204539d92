#!/usr/bin/env bash
# Checks the format of all code and lints it. With --fix, only formats it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

scripts/install-packages.sh lint
requirements=$(sha256sum <scripts/lint-requirements.txt)
tools=$cache/lint-tools-${requirements:0:12}
lock lint-tools
if [[ ! -x $tools/bin/mypy ]]; then
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --require-hashes --requirement scripts/lint-requirements.txt
fi

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

if [[ ${1:-} == --fix ]]; then
    files '*.cpp' '*.h' | xargs -0 clang-format-22 -i
    "$tools/bin/ruff" format --quiet
    exit
fi

files '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck --external-sources
"$tools/bin/ruff" format --check
"$tools/bin/ruff" check
files '*.py' ':!tests' | xargs -0 "$tools/bin/mypy" --strict
files '*.cpp' | xargs -0 python3 scripts/tidy.py "$cache/clang-tidy"
