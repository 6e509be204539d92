#include "plan/planner.h"

#include <algorithm>

#include "ggml-impl.h"
#include "plan/ops.h"

namespace basalt::plan {
namespace {

// A long conversation makes a new attention shape every few hundred tokens.
constexpr size_t kMaxVerdicts = 8192;

void check_limits(const ggml_tensor& node) {
    for (uint32_t i = 0; i <= kResult; ++i) {
        const ggml_tensor* tensor = operand(node, i);
        if (tensor == nullptr) continue;
        require(ggml_nbytes(tensor) <= kMaxTensorBytes, "a tensor spans 2 GiB or more");
        require(ggml_nelements(tensor) <= UINT32_MAX, "a tensor has 2^32 elements or more");
        require(!ggml_is_empty(tensor) || node.op == GGML_OP_CONCAT || node.op == GGML_OP_SET, "an input is empty");
        require(!ggml_is_quantized(tensor->type) || tensor->nb[0] == ggml_type_size(tensor->type),
                "the blocks of a quantised row are not contiguous");
    }
}

Verdict judge(const ggml_tensor& node, const wire::Resources& resources, bool repacked) {
    Verdict verdict;
    if (computes_nothing(node)) return verdict;
    try {
        const auto* op = std::ranges::find(kOps, node.op, &OpPlanner::op);
        require(op != kOps.end(), "no kernel has this op");
        check_limits(node);
        op->plan({node, resources, repacked, verdict.plan});
    } catch (const Refusal& refusal) {
        verdict = {.plan = {}, .refusal = refusal.what()};
    }
    return verdict;
}

template <class T>
void append(std::string& key, const T& value) {
    key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

bool computes_nothing(const ggml_tensor& node) { return ggml_op_is_empty(node.op) || ggml_is_empty(&node); }

std::shared_ptr<const Verdict> Planner::plan(const ggml_tensor& node, bool repacked) {
    key_.clear();
    append(key_, node.op);
    append(key_, node.op_params);
    append(key_, repacked);
    for (uint32_t i = 0; i <= kResult; ++i) {
        if (const ggml_tensor* tensor = operand(node, i)) {
            append(key_, i);
            append(key_, tensor->type);
            append(key_, tensor->ne);
            append(key_, tensor->nb);
        }
    }

    if (const auto known = verdicts_.find(key_); known != verdicts_.end()) return known->second;
    if (verdicts_.size() == kMaxVerdicts) verdicts_.clear();
    return verdicts_[key_] = std::make_shared<const Verdict>(judge(node, resources_, repacked));
}

}  // namespace basalt::plan
