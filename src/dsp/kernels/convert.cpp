#include "dsp/kernels/convert.h"

namespace basalt::kernels {
namespace {

template <class Visit>
void with_lane_type(Type type, Visit visit) {
    if (type == Type::kF16) return visit(Half{});
    if (type == Type::kBf16) return visit(Bfloat{});
    if (type == Type::kFp8) return visit(Fp8{});
    if (type == Type::kI32) return visit(int32_t{});
    visit(float{});
}

}  // namespace

void convert(std::byte* __restrict to, Type to_type, const std::byte* __restrict from, Type from_type, uint32_t count) {
    with_lane_type(to_type, [&]<class To>(To) {
        with_lane_type(from_type, [&]<class From>(From) {
            if constexpr (std::is_same_v<To, From>) {
                copy_vectors(to, from, count * sizeof(To));
            } else {
                for (uint32_t i = 0; i < count; i += kPairLanes) store_floats<To>(to, i, load_floats<From>(from, i));
            }
        });
    });
}

void fill(std::byte* to, uint32_t bytes, U8 pattern) {
    for (uint32_t at = 0; at < bytes; at += kVectorBytes) store(to + at, pattern);
}

void copy_vectors(std::byte* __restrict to, const std::byte* __restrict from, uint32_t bytes) {
    for (uint32_t at = 0; at < bytes; at += kVectorBytes) store(to + at, load<U8>(from + at));
}

void clear_tails(Tile tile, uint32_t rows, uint32_t bytes) {
    if (bytes % kVectorBytes == 0) return;
    const Mask values = first_lanes<U8>(bytes % kVectorBytes);
    const uint32_t last = bytes / kVectorBytes;
    for (uint32_t r = 0; r < rows; ++r) store_at(tile.row(r), last, keep(values, load_at<U8>(tile.row(r), last)));
}

}  // namespace basalt::kernels
