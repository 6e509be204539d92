#include "dsp/kernels/elementwise.h"

#include "dsp/hw/ieee.h"

namespace basalt::kernels {
namespace {

// A formula is written once, over either of these.
struct Quick {
    static F32 add(F32 a, F32 b) { return a + b; }
    static F32 multiply(F32 a, F32 b) { return a * b; }
};

struct Careful {
    static F32 add(F32 a, F32 b) { return ieee::add(a, b); }
    static F32 multiply(F32 a, F32 b) { return ieee::multiply(a, b); }
};

// The sizes that LLVM schedules best, with and without the range watch.
constexpr uint32_t kBatch = kIeeeResults ? 16 : 4;

// Runs the quick arithmetic, unless the values look like ones that must come out exact, and then the careful one if a
// value was too large for it. The last few vectors are always done with care, since their spare lanes hold anything.
template <uint32_t Batch = kBatch, class Formula, class... Inputs>
void apply(std::byte* __restrict out, uint32_t count, ieee::RangeWatch watch, Formula formula, Inputs... inputs) {
    const uint32_t whole = ieee::looks_exact(load<F32>(inputs)...) ? 0 : count / (Batch * F32::kLanes) * Batch;
    std::array<F32, Batch> results;
    const auto compute = [&](uint32_t v) __attribute__((always_inline)) {
        watch.see(load_at<F32>(inputs, v)...);
        return formula(Quick{}, load_at<F32>(inputs, v)...);
    };
    if (whole > 0) {
#pragma clang loop unroll(full)
        for (uint32_t v = 0; v < Batch; ++v) results[v] = compute(v);
        // Each batch is stored while the next is loaded.
#pragma clang loop unroll(disable)
        for (uint32_t first = Batch; first < whole; first += Batch) {
#pragma clang loop unroll(full)
            for (uint32_t v = 0; v < Batch; ++v)
                store_at(out, first - Batch + v, std::exchange(results[v], compute(first + v)));
        }
        for (uint32_t v = 0; v < Batch; ++v) store_at(out, whole - Batch + v, results[v]);
    }
#pragma clang loop unroll(disable)
    for (uint32_t v = watch.all_moderate() ? whole : 0; v * F32::kLanes < count; ++v) {
        store_at(out, v, formula(Careful{}, load_at<F32>(inputs, v)...));
    }
}

}  // namespace

void Elementwise::operator()(std::byte* out, const std::byte* a, const std::byte* b, uint32_t count) const {
    const F32 factor = splat(scale);
    const F32 addend = splat(bias);
    ieee::RangeWatch watch;
    watch.see(factor, addend);
    const auto unary = [&](auto formula) { apply(out, count, watch, formula, a); };
    const auto binary = [&](auto formula) { apply(out, count, watch, formula, a, b); };

    switch (op) {
    case wire::MapOp::kScale:
        if (bias == 0) return unary([=](auto math, F32 x) { return math.multiply(x, factor); });
        return unary([=](auto math, F32 x) { return math.add(math.multiply(x, factor), addend); });
    case wire::MapOp::kAdd: return binary([](auto math, F32 x, F32 y) { return math.add(x, y); });
    case wire::MapOp::kSub: return binary([](auto math, F32 x, F32 y) { return math.add(x, -y); });
    case wire::MapOp::kDiv:
        for (uint32_t v = 0; v * F32::kLanes < count; ++v)
            store_at(out, v, ieee::divide(load_at<F32>(a, v), load_at<F32>(b, v)));
        return;
    case wire::MapOp::kMul: return binary([](auto math, F32 x, F32 y) { return math.multiply(x, y); });
    case wire::MapOp::kSwiglu:
        return apply<4>(
            out, count, watch, [](auto math, F32 x, F32 y) { return math.multiply(math.multiply(x, sigmoid(x)), y); },
            a, b);
    case wire::MapOp::kZero:
    case wire::MapOp::kCopy: return;  // the map engine's own work
    }
}

}  // namespace basalt::kernels
