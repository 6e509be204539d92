# A thin front to CMake's presets. Every target installs what it needs first.
#
#   make demo [MODEL=path.gguf] [PROMPT='...'] [CHIP=v75]
#   make build [LLAMA_CPP=/path/to/llama.cpp]

# Users' text reaches the scripts as it was typed, through the environment.
unexport MODEL PROMPT CHIP LLAMA_CPP
export BASALT_MODEL := $(value MODEL)
export BASALT_PROMPT := $(value PROMPT)
export BASALT_CHIP := $(value CHIP)
export BASALT_LLAMA_CPP := $(value LLAMA_CPP)

.PHONY: build demo test conformance properties bench lint format clean
.NOTPARALLEL:

build:
	@scripts/build.sh all

demo:
	@scripts/build.sh basalt-demo
	@scripts/demo.sh

test: build
	ctest --preset default --parallel $$(nproc)

conformance properties: build
	ctest --preset $@ --parallel $$(nproc)

bench: build
	@scripts/bench.sh

lint: build
	@scripts/lint.sh

format:
	@scripts/lint.sh --fix

clean:
	rm -rf build
