#pragma once

#include <vector>

#include "backend/buffer_type.h"
#include "backend/cpu_fallback.h"

namespace basalt::backend {

// Computes graphs: one call to the DSP for each run of nodes that it takes, which is usually the whole graph.
class Executor {
public:
    explicit Executor(ggml_backend_dev_t device) : device_(device), npu_(npu_of(device)) {}

    ggml_status compute(const ggml_cgraph& graph);

private:
    struct Task {
        int index;
        const ggml_tensor* node;
        std::shared_ptr<const plan::Verdict> verdict;
        std::array<std::optional<Place>, plan::kResult + 1> places;
        std::optional<plan::Bands> bands;  // if the node could read its first source as panels
    };

    Task prepare(int index, const ggml_tensor& node);
    void settle_layouts();
    void settle_mappings();
    void enqueue(const Task& task);
    void flush();

    ggml_backend_dev_t device_;
    Npu& npu_;
    CpuFallback cpu_;
    Counters counters_;
    std::vector<Task> tasks_;
    std::vector<std::byte> records_;
    std::vector<const ggml_tensor*> launched_nodes_;
};

}  // namespace basalt::backend
