#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "backend/buffer.h"
#include "backend/counters.h"
#include "backend/options.h"
#include "plan/planner.h"
#include "wire/chip.h"

namespace basalt::backend {

// One session on the NPU, with its memory and its plans. Failures throw.
class Npu {
public:
    // Loads the DSP library, so that a device is listed only if it works. Threads and VTCM are taken on first use.
    explicit Npu(Options options);

    // Whoever uses the NPU or one of its buffers holds this.
    [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] Extended extended() const {
        return chip_.extended_addresses ? options_.extended : Extended::kNothing;
    }
    [[nodiscard]] std::string description() const;
    [[nodiscard]] uint64_t total_bytes() const;
    [[nodiscard]] uint64_t free_bytes() const { return total_bytes() - std::min(total_bytes(), mapped_bytes_); }
    [[nodiscard]] Counters& counters() { return counters_; }

    std::unique_ptr<Buffer> allocate(size_t bytes);
    void release(std::unique_ptr<Buffer> buffer);

    // The planner's verdict, unless the options send the node to the CPU.
    std::shared_ptr<const plan::Verdict> judge(const ggml_tensor& node, bool repacked = false);

    // With GGML_HEXAGON_VERBOSE, says once for each op and reason why the CPU runs it.
    void note_refusal(const ggml_tensor& node, const std::string& reason);

    wire::RunReply run(std::span<const std::byte> records) { return session_.run(records); }

private:
    bool filtered(const ggml_tensor& node);

    std::mutex mutex_;
    Options options_;
    rpc::Driver driver_;
    wire::Chip chip_;
    rpc::Session session_;
    plan::Planner planner_;
    bool started_ = false;
    uint64_t mapped_bytes_ = 0;
    Counters counters_;
    std::unordered_map<const char*, bool> filtered_names_;
    std::unordered_set<std::string> noted_refusals_;
};

}  // namespace basalt::backend
