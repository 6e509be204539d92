#pragma once

#include <gtest/gtest.h>

#include "support/graph.h"
#include "support/npu.h"

namespace basalt::test {

// Normalised mean squared errors. The last two are test-backend-ops' own.
inline constexpr double kExact = 0;
// qfloat is within two units of F32's last place, 2^-22, and a formula has a handful of steps.
inline constexpr double kRounding = 1e-12;
inline constexpr double kDefault = 1e-7;
inline constexpr double kProducts = 5e-4;

struct Expectation {
    double tolerance = kExact;
    int64_t cpu_fallbacks = 0;
    int64_t repacked_matmuls = -1;  // any number
    bool inputs_are_weights = false;
    Machine machine{};
};

// Runs a graph on the NPU and on the CPU. Every node must be accepted and run on the NPU, but for the expected
// fallbacks; every result must agree, infinities and NaNs in kind; and no other byte may change.
testing::AssertionResult matches_cpu(const Graph::Build& build, const Expectation& expected = {});

// The same comparison, for graphs that the caller has computed. `before` is what the NPU's results held until then.
testing::AssertionResult same_results(const Graph& actual, const Graph& reference, const Bytes& before,
                                      double tolerance);

// Few threads and so little VTCM that ordinary shapes are cut into many tiles and pieces.
inline const Machine kCramped{.threads = 2, .vtcm_bytes = 512 * 1024};

}  // namespace basalt::test
