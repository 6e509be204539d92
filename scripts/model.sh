#!/usr/bin/env bash
# Makes a Q4_0 model in the cache, and prints its path. Exits with 77 if the model hub cannot be reached.
# Usage: model.sh smollm2|random [BUILD_FOLDER]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

name=$1
bin=${2:-$root/build}/bin
repository=HuggingFaceTB/SmolLM2-135M-Instruct
revision=12fd25f77366fa6b3b4b768ec3050bf629380bac
downloads=$cache/SmolLM2-135M-Instruct
# A change to the converter makes a new file.
converter=$(sha256sum <"$root/tools/make_model.cpp")
model=$cache/$name-${converter:0:8}-Q4_0.gguf

download() {
    local file=$downloads/$1 sha256=$2 at
    has_sha256 "$file" "$sha256" && return
    say "downloading $1 of $repository"
    # Mirrors of the hub may hold the main branch only.
    for at in "$revision" main; do
        curl --fail --location --progress-bar --connect-timeout 15 --speed-limit 1000 --speed-time 300 \
            --output "$file" "${HF_ENDPOINT:-https://huggingface.co}/$repository/resolve/$at/$1" || continue
        has_sha256 "$file" "$sha256" || die "$file does not have the expected SHA-256 ($sha256)"
        return
    done
    say "the model hub cannot be reached, or does not serve $repository"
    exit 77
}

lock "$name"
if [[ ! -f $model ]]; then
    source=()
    if [[ $name == smollm2 ]]; then
        mkdir -p "$downloads"
        download config.json 8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a
        download tokenizer.json 9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c
        download tokenizer_config.json 4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df
        download model.safetensors 5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c
        source=("$downloads")
    fi
    say "writing $model"
    trap 'rm -f "$model.f32" "$model.partial"' EXIT
    "$bin/basalt-make-model" "$model.f32" "${source[@]}"
    "$bin/llama-quantize" "$model.f32" "$model.partial" Q4_0 >"$model.log" 2>&1 || die "quantising failed: see $model.log"
    mv "$model.partial" "$model"
fi
printf '%s\n' "$model"
