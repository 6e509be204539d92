#pragma once

#include <string>

#include "backend/device.h"

namespace basalt::test {

// How the NPU is set up. The chip comes from GGML_HEXAGON_SIM, v75 if that is not set.
struct Machine {
    uint32_t threads = 0;
    uint32_t vtcm_bytes = 0;
    bool all_inputs_high = false;
    bool verbose = false;
    std::string cpu_ops{};

    bool operator==(const Machine&) const = default;
};

// There is one at a time: asking for another ends the last, which must have no buffers left.
backend::Device& npu(const Machine& machine = {});

backend::Device& npu_in_use();

// Do both the options and the simulated system allow mappings above 4 GB?
bool maps_high(const backend::Device& device);

ggml_backend_dev_t cpu();

// One of the simulator's totals.
uint64_t simulator_counter(const char* name);

// Collects ggml's log while it lives.
class LogCapture {
public:
    LogCapture();
    ~LogCapture();

    std::string text;
};

}  // namespace basalt::test
