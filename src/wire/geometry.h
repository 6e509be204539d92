// How a launch describes tensors in DDR, their division into tiles, and the tiles' places in VTCM.
#pragma once

#include <array>
#include <cstdint>

namespace basalt::wire {

inline constexpr uint32_t kVectorBytes = 128;

// ggml has four dimensions, and a broadcast can split each in two.
inline constexpr uint32_t kMaxRank = 8;

template <uint32_t Rank>
using Dims = std::array<uint32_t, Rank>;

constexpr uint32_t divide_up(uint32_t value, uint32_t step) { return value / step + (value % step != 0 ? 1 : 0); }
constexpr uint32_t round_up(uint32_t value, uint32_t step) { return divide_up(value, step) * step; }

// A tensor in DDR. For a quantised type an element is a block.
struct View {
    uint64_t address;
    Dims<4> extent;
    Dims<4> stride;  // in bytes
    uint32_t element_bytes;
    uint32_t present;  // 0 for an optional operand that is left out
};

// A space cut into boxes, which are numbered with dimension 0 running fastest.
template <uint32_t Rank>
struct Grid {
    Dims<Rank> extent;
    Dims<Rank> tile;
    Dims<Rank> tiles;  // along each dimension
    uint32_t count;    // in all
};

// A buffer in a thread's share of VTCM, with one slot or two. Each ends with two spare vectors, for over-reads.
struct Slots {
    uint32_t offset;
    uint32_t slot_stride;  // 0 for a single slot
    uint32_t pitch;        // between rows, where it holds rows
};

// Maps the place i of an element in a dense tile to the byte offset sum(step[d] * floor(i * inverse[d])), which can
// express any strided box.
struct Pattern {
    uint32_t rank;
    std::array<float, kMaxRank> inverse;
    std::array<int32_t, kMaxRank> step;
};

// A table of gather offsets, which the DSP makes from its pattern.
struct Offsets {
    Pattern pattern;
    uint32_t count;
    Slots slots;
};

// The float arithmetic of a pattern is exact below this many elements.
inline constexpr uint32_t kMaxPatternElements = 1 << 18;

static_assert(sizeof(View) == 48 && sizeof(Grid<4>) == 52 && sizeof(Slots) == 12 && sizeof(Pattern) == 68);

}  // namespace basalt::wire
