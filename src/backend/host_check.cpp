#include "backend/host_check.h"

#include "backend/log.h"
#include "ggml-version.h"
#include "plan/ops.h"

namespace basalt::backend {
namespace {

// What ggml_tensor_overhead() adds to a tensor for its private object header.
constexpr size_t kObjectHeaderBytes = 32;

// The version goes first: only then is it safe to look up op numbers.
std::string difference() {
    if (std::string_view(ggml_version()) != GGML_VERSION) return "this program has ggml " + quoted(ggml_version());
    if (ggml_tensor_overhead() != kObjectHeaderBytes + sizeof(ggml_tensor)) {
        return "this program has a variant with another size of tensor structure";
    }
    for (const plan::OpPlanner& op : plan::kOps) {
        if (std::string_view(ggml_op_name(op.op)) != op.name) {
            return std::string("this program has a variant that numbers ") + op.name + " differently";
        }
    }
    return {};
}

}  // namespace

bool host_ggml_matches() {
    const std::string problem = difference();
    if (!problem.empty()) {
        log(GGML_LOG_LEVEL_ERROR,
            "the plugin was built for ggml " GGML_VERSION ", but " + problem +
                ". Rebuild it against the program's own source: make build LLAMA_CPP=/path/to/llama.cpp");
    }
    return problem.empty();
}

}  // namespace basalt::backend
