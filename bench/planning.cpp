// How the planner's time and memory grow with the size of tensors and of graphs. No two layers have the same shapes, so
// the first pass gets no help from the cache.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>

#include "ggml-cpp.h"
#include "plan/planner.h"

namespace {

using namespace basalt;

constexpr wire::Resources kResources{.threads = 4, .vtcm_share = 2 << 20, .vtcm_page = 8 << 20};
constexpr int64_t kWidth = 2048;

std::vector<ggml_tensor*> layer(ggml_context* c, int64_t tokens) {
    ggml_tensor* x = ggml_new_tensor_2d(c, GGML_TYPE_F32, kWidth, tokens);
    ggml_tensor* row = ggml_new_tensor_1d(c, GGML_TYPE_F32, kWidth);
    return {ggml_rms_norm(c, x, 1e-5F),
            ggml_mul(c, x, row),
            ggml_mul_mat(c, ggml_new_tensor_2d(c, GGML_TYPE_Q4_0, kWidth, kWidth), x),
            ggml_add(c, x, x),
            ggml_cont(c, ggml_transpose(c, x)),
            ggml_concat(c, x, x, 1),
            ggml_pad(c, x, 1, 1, 0, 0),
            ggml_roll(c, x, 1, 1, 0, 0),
            ggml_pool_2d(c, x, GGML_OP_POOL_MAX, 3, 3, 2, 2, 1, 1),
            ggml_soft_max(c, x)};
}

void measure(int64_t layers, int64_t tokens) {
    const ggml_context_ptr context(ggml_init({layers * 20 * ggml_tensor_overhead(), nullptr, true}));
    std::vector<ggml_tensor*> nodes;
    for (int64_t i = 0; i < layers; ++i) std::ranges::copy(layer(context.get(), tokens + i), std::back_inserter(nodes));

    const size_t heap_before = mallinfo2().uordblks;
    plan::Planner planner(kResources);
    const auto pass = [&] {
        const auto start = std::chrono::steady_clock::now();
        for (const ggml_tensor* node : nodes) {
            if (!planner.plan(*node)->accepted()) throw std::logic_error("a node was refused");
        }
        return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
               static_cast<double>(nodes.size());
    };
    const double first = pass();
    const double again = pass();
    fmt::print("{:6} {:7} {:14.2f} {:14.2f} {:12}\n", nodes.size(), tokens, first, again,
               (mallinfo2().uordblks - heap_before) / nodes.size());
}

}  // namespace

int main() {
    fmt::print("\n{:>6} {:>7} {:>14} {:>14} {:>12}\n", "nodes", "tokens", "us/node, new", "us/node, again",
               "bytes/node");
    for (const int64_t layers : {80, 800}) {
        for (const int64_t tokens : {512, 5120}) measure(layers, tokens);
    }
}
