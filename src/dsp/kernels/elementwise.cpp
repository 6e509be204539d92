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

// Runs the quick arithmetic, and then the careful one if a value was too large for it. The last vector is always done
// with care, since its spare lanes hold anything.
template <class Formula, class... Inputs>
void apply(std::byte* __restrict out, uint32_t count, ieee::RangeWatch watch, Formula formula, Inputs... inputs) {
    const uint32_t whole = count / F32::kLanes;
#pragma clang loop unroll_count(4)
    for (uint32_t v = 0; v < whole; ++v) {
        watch.see(load_at<F32>(inputs, v)...);
        store_at(out, v, formula(Quick{}, load_at<F32>(inputs, v)...));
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
    case wire::MapOp::kMul: return binary([](auto math, F32 x, F32 y) { return math.multiply(x, y); });
    case wire::MapOp::kSwiglu:
        return binary([](auto math, F32 x, F32 y) { return math.multiply(math.multiply(x, sigmoid(x)), y); });
    case wire::MapOp::kCopy: return;  // the map engine's own work
    }
}

}  // namespace basalt::kernels
