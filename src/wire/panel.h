// Element types, and the layout of quantised weights.
//
// A panel holds one block of 32 values from each of 64 rows, in the space that ggml gives those blocks. Rows r and
// 32 + r live in lane r of every vector, so a dot product never crosses lanes:
//
//   Q4_0  vector j of 8    values 4j to 4j+3: row r in the low nibbles, row 32 + r in the high ones
//   Q8_0  vector j of 16   values 4j to 4j+3 of row r, then likewise for row 32 + r, each plus 128
//   both  a last vector    the two rows' F16 scales
//
// The panels of 64 rows follow one another. Rows beyond the last multiple of 64 stay as ggml stores them.
#pragma once

#include <cstdint>

namespace basalt::wire {

// Opaque elements are moved and never looked at.
enum class Type : uint32_t {
    kOpaque,
    kF32,
    kF16,
    kBf16,
    kFp8,
    kI32,
    // Quantised types, from here on.
    kQ4_0,
    kQ8_0,
    kQ1_0,
    kQ2_0,
    kQ4_1,
    kQ5_0,
    kQ5_1,
    kQ2_K,
    kQ3_K,
    kQ4_K,
    kQ5_K,
    kQ6_K,
    kIq4Nl,
    kIq4Xs,
    kTq2_0,
    kMxfp4,
    kNvfp4
};

inline constexpr uint32_t kBlockValues = 32;
inline constexpr uint32_t kPanelRows = 64;

constexpr bool is_quantised(Type type) { return type >= Type::kQ4_0; }
constexpr bool has_panels(Type type) { return type == Type::kQ4_0 || type == Type::kQ8_0; }

// Of the types that have panels.
constexpr uint32_t block_bytes(Type type) { return type == Type::kQ4_0 ? 18 : 34; }
constexpr uint32_t panel_bytes(Type type) { return kPanelRows * block_bytes(type); }

// One lane of a panel, which is what GET_ROWS fetches for each block of a repacked row.
constexpr uint32_t panel_lane_bytes(Type type) { return panel_bytes(type) / 32; }

// Activations are quantised four blocks at a time, into one vector of values and one of scales and sums.
inline constexpr uint32_t kActivationGroupBlocks = 4;
inline constexpr uint32_t kActivationGroupBytes = 256;

}  // namespace basalt::wire
