#include "dsp/kernels/dot.h"

namespace basalt::kernels {
namespace {

constexpr uint32_t kRowsAtOnce = 8;

Qf32 products(F32 a, F32 b) { return a * b; }

Qf32 products(F16 a, F16 b) {
    const auto [even, odd] = a * b;
    return even + odd;
}

// Each of eight rows' sums is left spread over four neighbouring lanes.
template <class V>
F32 dot_eight(Tile tile, const std::byte* x, uint32_t vectors) {
    std::array<Qf32, kRowsAtOnce> sums;
    for (uint32_t r = 0; r < kRowsAtOnce; ++r) sums[r] = products(load<V>(tile.row(r)), load<V>(x));
#pragma clang loop unroll(disable)
    for (uint32_t v = 1; v < vectors; ++v) {
        const V operand = load_at<V>(x, v);
        for (uint32_t r = 0; r < kRowsAtOnce; ++r) sums[r] += products(load_at<V>(tile.row(r), v), operand);
    }
    return fold(fold(fold(sums[0], sums[1]), fold(sums[2], sums[3])),
                fold(fold(sums[4], sums[5]), fold(sums[6], sums[7])));
}

}  // namespace

template <class V>
F32 dot_rows(Tile tile, uint32_t rows, const std::byte* x, uint32_t vectors) {
    const auto group = [&](uint32_t number) __attribute__((always_inline)) {
        const uint32_t first = number * kRowsAtOnce;
        return first < rows ? dot_eight<V>(tile.from_row(first), x, vectors) : zero<F32>();
    };
    return fold(fold(group(0), group(1)), fold(group(2), group(3)));
}

template F32 dot_rows<F16>(Tile, uint32_t, const std::byte*, uint32_t);
template F32 dot_rows<F32>(Tile, uint32_t, const std::byte*, uint32_t);

}  // namespace basalt::kernels
