// The GGML_HEXAGON_ variables. docs/usage.md describes them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <regex>

#include "wire/calls.h"

namespace basalt::backend {

// Which buffers are mapped above 4 GB, on a chip that can. One that a graph writes never is.
enum class Extended { kNothing, kWeights, kAllInputs };

struct Options {
    // A bad value is reported and ignored, except that a bad choice of chip throws: no default could stand in for it.
    static Options from_environment();

    std::filesystem::path library_folder;  // of the DSP libraries and the simulator
    bool simulate = false;
    std::optional<uint32_t> chip_version;
    wire::StartRequest limits{};
    std::optional<uint64_t> mapping_budget;
    uint64_t max_buffer_bytes = uint64_t{1} << 30;
    Extended extended = Extended::kWeights;
    std::optional<std::regex> cpu_ops;
    bool matmul_on_cpu = false;
    bool attention_on_cpu = false;
    bool verbose = false;
};

}  // namespace basalt::backend
