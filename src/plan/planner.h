#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "plan/plan.h"
#include "wire/calls.h"

namespace basalt::plan {

// The most that one tensor may span, since the DSP maps a buffer with a signed 32-bit length.
inline constexpr size_t kMaxTensorBytes = (size_t{1} << 31) - 4096;

// A plan, or the reason why the NPU does not run the node.
struct Verdict {
    Plan plan;
    std::string refusal;

    [[nodiscard]] bool accepted() const { return refusal.empty(); }
};

// Nodes that only rename memory, or have no elements.
bool computes_nothing(const ggml_tensor& node);

// Remembers its verdicts, so that a decoding step plans next to nothing.
class Planner {
public:
    explicit Planner(const wire::Resources& resources) : resources_(resources) {}

    // `repacked` says that the node's first source is in panels. It never decides whether the node is accepted.
    std::shared_ptr<const Verdict> plan(const ggml_tensor& node, bool repacked = false);

private:
    wire::Resources resources_;
    std::unordered_map<std::string, std::shared_ptr<const Verdict>> verdicts_;
    std::string key_;
};

}  // namespace basalt::plan
