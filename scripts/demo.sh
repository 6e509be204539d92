#!/usr/bin/env bash
# Answers a prompt with llama.cpp's own llama-completion, all layers on HTP0.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

bin=$root/build/bin
stats=$root/build/demo-stats.json
log=$root/build/demo.log
model=${BASALT_MODEL:-}
model=${model/#\~\//$HOME/}
run=("$bin/basalt" exec --stats "$stats")
[[ -z ${BASALT_CHIP:-} ]] || run+=(--chip "$BASALT_CHIP")

print_costs() {
    python3 - "$stats" <<'PYTHON'
import json, sys
stats = json.load(open(sys.argv[1]))
if stats["graphs"] == 0:
    sys.exit("basalt: nothing ran on the NPU")
print(f"{stats['npu_nodes']:,} nodes ran on HTP0 in {stats['graphs']} graphs, with {stats['cpu_fallbacks']} CPU fallbacks.")
if stats["simulated_chip"]:
    token = stats["median_graph"]
    print(f"Per token on the simulated {stats['simulated_chip']} (the median graph): "
          f"{token['packets']:,} packets, {token['dma_bytes']:,} DMA bytes.")
PYTHON
}

if [[ -n $model ]]; then
    [[ -f $model ]] || die "MODEL is '$model', which is not a file. Name a .gguf file, or leave MODEL out."
    cmp --silent --bytes=4 -- "$model" <(printf GGUF) || die "MODEL is '$model', which is not a GGUF file."
elif model=$("$root/scripts/model.sh" smollm2); then
    :
elif (($? == 77)); then
    say "running a generated model with RANDOM WEIGHTS instead. It writes no text, so its logits are compared with the CPU's."
    "${run[@]}" -- "$bin/basalt-compare-logits" "$("$root/scripts/model.sh" random)"
    print_costs
    exit
else
    exit 1
fi

say "llama.cpp's log is in $log"
# Our own messages are shown as they come; the rest only if the run fails.
if ! { "${run[@]}" -- "$bin/llama-completion" --model "$model" --device HTP0 --gpu-layers all --ctx-size 2048 --predict 64 \
    --temp 0 --single-turn --no-warmup --no-escape --prompt "${BASALT_PROMPT:-What is basalt? Answer in one sentence.}" \
    </dev/null 2>&1 >&3 | tee "$log" | { grep --line-buffered 'basalt: ' >&2 || true; }; } 3>&1; then
    grep --invert-match 'basalt: ' "$log" | tail -n 8 >&2 || true
    die "llama-completion failed"
fi
print_costs
