#pragma once

#include "ggml-cpp.h"

namespace basalt::backend {

// Runs single nodes with ggml's CPU backend, in place: the host can address our buffers.
class CpuFallback {
public:
    // Throws if the CPU cannot run the node either.
    void compute(const ggml_cgraph& graph, int node_index);

private:
    ggml_backend_ptr cpu_;
};

}  // namespace basalt::backend
