#!/usr/bin/env bash
# The figures of docs/performance.md.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

bin=$root/build/bin
export GGML_HEXAGON_SIM=${BASALT_CHIP:-v75}
"$bin/basalt-bench-kernels"
"$bin/basalt-bench-planning"
model=${BASALT_MODEL:-$("$root/scripts/model.sh" smollm2)}
"$bin/basalt" exec -- "$bin/basalt-bench-decode" "$model"
