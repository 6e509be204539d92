// ggml's quantised formats. Each is a function from a block and a number p to values 32p to 32p + 31 of that block.
#include "dsp/kernels/dequantise.h"

#include "dsp/kernels/formats/formats.h"

namespace basalt::kernels {
namespace {

I32 lane() { return lane_numbers<I32>(); }
I32 all(uint32_t value) { return splat(static_cast<int32_t>(value)); }
I32 bits(I32 v, I32 first, uint32_t count) { return (v >> first) & all((1U << count) - 1); }
I32 bits(I32 v, uint32_t first, uint32_t count) { return bits(v, all(first), count); }
I32 sign_extended(I32 bytes) { return (bytes << 24) >> 24; }

// Sub-blocks have 16 values, so a vector covers two: their numbers, by lane.
I32 sub_block(uint32_t p) { return all(2 * p) + (lane() >> 4); }

// Fields are named by the offset of their first byte.
struct Block {
    const std::byte* start;

    [[nodiscard]] F32 half(uint32_t at) const {
        return widen_interleaved(broadcast_first(load_unaligned<F16>(start + at))).lo;
    }
    [[nodiscard]] I32 bytes(uint32_t at) const { return widen_bytes(load_unaligned<U8>(start + at)); }
    [[nodiscard]] I32 bytes(uint32_t at, I32 index) const { return look_up(load_unaligned<U8>(start + at), index); }
    [[nodiscard]] I32 byte(uint32_t at) const { return bytes(at, zero<I32>()); }

    // The low nibbles of 16 bytes, then their high ones.
    [[nodiscard]] I32 nibbles(uint32_t at) const { return bits(bytes(at, lane() & all(15)), (lane() >> 4) << 2, 4); }

    // Items `index` of an array of fields of 1, 2 or 4 bits, packed from the low bits up.
    [[nodiscard]] I32 packed(uint32_t at, I32 index, uint32_t width) const {
        const I32 bit = index << std::countr_zero(width);
        return bits(bytes(at, bit >> 3), bit & all(7), width);
    }

    // The 2-bit values of the 256-value formats: each run of 32 bytes holds four vectors' worth.
    [[nodiscard]] I32 crumbs(uint32_t at, uint32_t p) const { return bits(bytes(at + p / 4 * 32), p % 4 * 2, 2); }
};

using Codebook = std::array<int8_t, kVectorBytes>;
alignas(kVectorBytes) constexpr Codebook kIq4Levels{-127, -104, -83, -65, -49, -35, -22, -10,
                                                    1,    13,   25,  38,  53,  69,  89,  113};
alignas(kVectorBytes) constexpr Codebook kTwiceFp4{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

I32 decode(const Codebook& codebook, I32 codes) { return sign_extended(look_up(load<U8>(codebook.data()), codes)); }

Qf32 operator*(F32 scale, I32 values) { return scale * to_float(values); }

F32 q4_0(Block b, uint32_t) { return b.half(0) * (b.nibbles(2) - all(8)); }
F32 q4_1(Block b, uint32_t) { return b.half(0) * b.nibbles(4) + b.half(2); }
F32 q5_0(Block b, uint32_t) { return b.half(0) * ((b.nibbles(6) | b.packed(2, lane(), 1) << 4) - all(16)); }
F32 q5_1(Block b, uint32_t) { return b.half(0) * (b.nibbles(8) | b.packed(4, lane(), 1) << 4) + b.half(2); }
F32 q8_0(Block b, uint32_t) { return b.half(0) * sign_extended(b.bytes(2)); }
F32 q1_0(Block b, uint32_t p) { return b.half(0) * ((b.packed(2 + 4 * p, lane(), 1) << 1) - all(1)); }
F32 q2_0(Block b, uint32_t p) { return b.half(0) * (b.packed(2 + 8 * p, lane(), 2) - all(1)); }
F32 tq2_0(Block b, uint32_t p) { return b.half(64) * (b.crumbs(0, p) - all(1)); }
F32 iq4_nl(Block b, uint32_t) { return b.half(0) * decode(kIq4Levels, b.nibbles(2)); }

F32 iq4_xs(Block b, uint32_t p) {
    const I32 scale = (b.packed(4, all(p), 4) | b.packed(2, all(p), 2) << 4) - all(32);
    return b.half(0) * (scale * decode(kIq4Levels, b.nibbles(8 + 16 * p)));
}

F32 mxfp4(Block b, uint32_t) {
    // 2^(exponent - 128), which is a denormal for the two lowest.
    const I32 exponent = b.byte(0);
    const I32 scale = select(exponent < all(2), all(1U << 21) << exponent, (exponent - all(1)) << kMantissaBits);
    return as<F32>(scale) * decode(kTwiceFp4, b.nibbles(1));
}

F32 nvfp4(Block b, uint32_t p) {
    const I32 scale_bits = b.bytes(0, sub_block(p)) & all(0x7f);
    const F32 scale = keep(scale_bits < all(0x7f), from_fp8_bits(scale_bits)) * 0.5F;
    const I32 codes = bits(b.bytes(4 + 16 * p, (lane() & all(7)) + ((lane() >> 4) << 3)), (lane() & all(8)) >> 1, 4);
    return scale * decode(kTwiceFp4, codes);
}

F32 q2_k(Block b, uint32_t p) {
    const I32 both = b.bytes(0, sub_block(p));
    return b.half(80) * (bits(both, 0, 4) * b.crumbs(16, p)) - b.half(82) * bits(both, 4, 4);
}

F32 q3_k(Block b, uint32_t p) {
    const I32 s = sub_block(p);
    const I32 scale = bits(b.bytes(96, s & all(7)), (s >> 3) << 2, 4) | bits(b.bytes(104, s & all(3)), (s >> 2) << 1, 2)
                                                                            << 4;
    return b.half(108) * ((scale - all(32)) * ((b.crumbs(32, p) | bits(b.bytes(0), p, 1) << 2) - all(4)));
}

// Q4_K and Q5_K keep eight 6-bit scales and eight 6-bit minimums in 12 bytes.
F32 scaled_k(Block b, uint32_t p, I32 values) {
    const auto six_bits = [&](uint32_t at, uint32_t nibble) {
        if (p < 4) return bits(b.byte(at + p), 0, 6);
        return bits(b.byte(8 + p), 4 * nibble, 4) | bits(b.byte(at + p - 4), 6, 2) << 4;
    };
    return b.half(0) * (six_bits(4, 0) * values) - b.half(2) * six_bits(8, 1);
}

F32 q4_k(Block b, uint32_t p) { return scaled_k(b, p, bits(b.bytes(16 + p / 2 * 32), p % 2 * 4, 4)); }

F32 q5_k(Block b, uint32_t p) {
    return scaled_k(b, p, bits(b.bytes(48 + p / 2 * 32), p % 2 * 4, 4) | bits(b.bytes(16), p, 1) << 4);
}

F32 q6_k(Block b, uint32_t p) {
    const I32 values = bits(b.bytes(p / 4 * 64 + p % 2 * 32), p / 2 % 2 * 4, 4) | b.crumbs(128, p) << 4;
    return b.half(208) * (sign_extended(b.bytes(192, sub_block(p))) * (values - all(32)));
}

template <F32 (*Decode)(Block, uint32_t)>
void decode_blocks(std::byte* to, const std::byte* from, uint32_t blocks, uint32_t block_bytes, uint32_t parts) {
    for (uint32_t b = 0; b < blocks; ++b) {
#pragma clang loop unroll(disable)
        for (uint32_t p = 0; p < parts; ++p) store_at(to, b * parts + p, Decode({from + b * block_bytes}, p));
    }
}

// In the order of wire::Type.
constexpr std::array kDecoders{decode_blocks<q4_0>,   decode_blocks<q8_0>,   decode_blocks<q1_0>,  decode_blocks<q2_0>,
                               decode_blocks<q4_1>,   decode_blocks<q5_0>,   decode_blocks<q5_1>,  decode_blocks<q2_k>,
                               decode_blocks<q3_k>,   decode_blocks<q4_k>,   decode_blocks<q5_k>,  decode_blocks<q6_k>,
                               decode_blocks<iq4_nl>, decode_blocks<iq4_xs>, decode_blocks<tq2_0>, decode_blocks<mxfp4>,
                               decode_blocks<nvfp4>};

constexpr size_t decoder_of(Type type) { return static_cast<size_t>(type) - static_cast<size_t>(Type::kQ4_0); }
static_assert(decoder_of(Type::kNvfp4) + 1 == kDecoders.size());

}  // namespace

void dequantise(std::byte* to, const std::byte* from, Type type, uint32_t blocks, uint32_t block_bytes,
                uint32_t block_values) {
    kDecoders[decoder_of(type)](to, from, blocks, block_bytes, block_values / F32::kLanes);
}

void dequantise_lane(std::byte* to, const std::byte* from, Type type, uint32_t blocks, bool upper) {
    with_format(type, [&]<Format F>(F) {
        constexpr uint32_t kLaneBytes = panel_lane_bytes(F::kType);
        for (uint32_t b = 0; b < blocks; ++b, from += kLaneBytes) {
            store_at(to, b, Block{from}.half(kLaneBytes - (upper ? 1 : 2) * kScaleBytes) * F::lane_values(from, upper));
        }
    });
}

}  // namespace basalt::kernels
