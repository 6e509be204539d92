// Launch records: everything that the planner decided about one run of a kernel.
#pragma once

#include <array>
#include <cstdint>

#include "wire/geometry.h"
#include "wire/panel.h"

namespace basalt::wire {

enum class Kernel : uint32_t {
    kMap,
    kReshape,
    kWrap,
    kGetRows,
    kSetRows,
    kAddId,
    kPool,
    kSsmConv,
    kRmsNorm,
    kSoftMax,
    kRope,
    kMatmul,
    kAttention,
    kCount,
};

// A record is this header, the kernel's launch structure and, for some kernels, a table.
struct Header {
    Kernel kernel;
    uint32_t bytes;  // of the whole record; a multiple of 8
};

enum class MapOp : uint32_t { kZero, kCopy, kScale, kAdd, kSub, kMul, kDiv, kSwiglu };

struct MapOperand {
    uint64_t address;
    Dims<kMaxRank> stride;         // in DDR; 0 where the operand is broadcast
    Dims<kMaxRank> staged_stride;  // in VTCM; 0 where only one copy is fetched
    uint32_t element_bytes;
    Type type;
    Slots staged;
    Slots floats;  // arithmetic is done in F32, so other types pass through here
};

// An input whose order or extent differs from the output's is fetched as it lies, then arranged in VTCM.
struct Arrangement {
    enum class Kind : uint32_t { kNone, kRepeat, kGather };
    Kind kind;  // kRepeat copies the staged vectors over and over
    uint32_t staged_bytes;
    Offsets offsets;
    Slots arranged;
};

// out = op(in...), element by element.
struct MapLaunch {
    static constexpr Kernel kKernel = Kernel::kMap;
    MapOperand out;
    std::array<MapOperand, 2> in;
    std::array<Arrangement, 2> arrangement;
    Grid<kMaxRank> grid;
    uint32_t rank;
    uint32_t inputs;
    uint32_t tile_elements;
    MapOp op;
    float scale;
    float bias;
};

// Copies in element order between two strided tensors whose shapes have no dimensions in common.
struct ReshapeLaunch {
    static constexpr Kernel kKernel = Kernel::kReshape;
    View out, in;
    Type out_type, in_type;
    Grid<1> grid;
    Slots out_slots, in_slots;
};

// out[i] = in[(i - shift) mod in's extent], along each dimension.
struct WrapLaunch {
    static constexpr Kernel kKernel = Kernel::kWrap;
    View out, in;
    Dims<4> shift;  // less than in's extent
    Grid<4> grid;   // over in
    Slots slots;
};

// Moves rows between a table and a dense list of rows, one for each index. The grid covers the list.
// Without indices, GET_ROWS takes every row in order.
struct IndexedLaunch {
    View table, list, indices;
    Type table_type, list_type;
    Grid<4> grid;  // dimension 0 counts the table's elements
    Slots table_slots, list_slots, index_slots;
    uint32_t packed_rows;   // how many of the table's first rows are in panels
    uint32_t block_values;  // in one element of the table
};

struct GetRowsLaunch : IndexedLaunch {
    static constexpr Kernel kKernel = Kernel::kGetRows;
};

struct SetRowsLaunch : IndexedLaunch {
    static constexpr Kernel kKernel = Kernel::kSetRows;
};

// out = in + the row of the table that each row's index names. The grid is over rows, planes, batches and columns.
struct AddIdLaunch {
    static constexpr Kernel kKernel = Kernel::kAddId;
    View out, in, table, indices;
    Grid<4> grid;
    Slots out_slots, in_slots, table_slots, index_slots;
    uint32_t whole_table;  // all its rows are fetched once for each span of columns, and not one for each index
};

// A window's geometry along one dimension. A window that VTCM cannot hold is taken in pieces.
struct Window {
    uint32_t taps, stride;
    int32_t padding;
    uint32_t piece_taps, pieces;
    uint32_t span;  // of the input that a tile needs for one piece
};

// Pools a tile down its columns into `lines`, then along those. Every buffer is dense, across planes too.
struct PoolLaunch {
    static constexpr Kernel kKernel = Kernel::kPool;
    enum class Result : uint32_t { kMax, kMean, kMeanInside };  // the last does not count the padding
    enum class Down : uint32_t { kNothing, kVectors, kGather };
    enum class Along : uint32_t { kHalving, kRuns, kGather };  // halving is for exact tiling, runs for wide windows
    View out, in;
    Type in_type;
    Grid<4> grid;  // over out
    Window x, y;
    Result result;
    float inverse_area;
    Down down;
    Along along;
    Slots out_slots, in_slots, floats, lines, taps, partial;
    Offsets down_offsets, along_offsets, columns;
};

// out[channel, token] = the sum over taps of in[token + tap, channel] * weights[tap, channel].
struct SsmConvLaunch {
    static constexpr Kernel kKernel = Kernel::kSsmConv;
    View out, in, weights;
    Grid<4> grid;  // token, sequence, channel
    Window window;
    Slots out_slots, in_slots, weight_slots;
    Slots by_token, by_tap;  // the two inputs, transposed so that channels lie along vectors
    Offsets in_offsets, weight_offsets;
};

// What the kernels that need a whole row have in common. A row that VTCM cannot hold passes twice, in pieces.
struct RowsLaunch {
    View out, in;
    Grid<4> grid;  // one tile wide
    uint32_t piece_columns;
    uint32_t pieces;
    Slots out_slots, in_slots;
};

struct RmsNormLaunch {
    static constexpr Kernel kKernel = Kernel::kRmsNorm;
    RowsLaunch rows;
    float epsilon;
    float inverse_columns;
};

// The slope of head h is 2^(rate * (h + 1)) for the first heads and 2^(rate * (h - first_heads + 1/2)) for the rest.
struct Alibi {
    float rate;  // 0 without ALiBi
    uint32_t first_heads;
};

struct SoftMaxLaunch {
    static constexpr Kernel kKernel = Kernel::kSoftMax;
    RowsLaunch rows;
    View mask, sinks;
    Slots mask_slots, sink_slots;
    float scale;
    Alibi alibi;
};

// Its table holds, for each pair of columns, the turns by which the pair rotates per position.
struct RopeLaunch {
    static constexpr Kernel kKernel = Kernel::kRope;
    RowsLaunch rows;
    View positions, factors;
    Slots position_slots;
    Slots rates, cosines, sines, work;
    Type type;
    uint32_t first_column;
    uint32_t pairs;
    uint32_t adjacent;  // a pair is two neighbours; otherwise its members lie `pairs` apart
    float magnitude;
};

// out[n, m] = the sum over k of weights[k, n] * activations[k, m], with k in pieces.
struct MatmulLaunch {
    static constexpr Kernel kKernel = Kernel::kMatmul;
    View out, weights, activations;
    Type weight_type, activation_type;
    Type operand_type;  // what activations become before they are multiplied
    uint32_t packed;    // an element of `weights` is a panel, and a row is 64 rows
    Grid<4> grid;       // over out
    Dims<2> broadcast;  // how many planes of activations share a plane of weights
    uint32_t piece_values;
    uint32_t pieces;
    Slots out_slots, weight_slots, activation_slots;
    Slots operands;  // for quantised weights this lies in the scratch
    Slots prepared;  // weights once they are widened, or gathered into panels
};

// A query row's state in `states`: two vectors for its softmax, then its sums.
inline constexpr uint32_t kSoftmaxStateBytes = 2 * kVectorBytes;

// The softmax takes keys this many at a time: one vector of F16 mask.
inline constexpr uint32_t kAttentionKeys = 64;

// Dimensions 1 to 3 of `queries` and `out` are head, token and sequence.
struct AttentionLaunch {
    static constexpr Kernel kKernel = Kernel::kAttention;
    View out, queries, keys, values, mask, sinks;
    Grid<4> grid;  // head within its group, token, K/V head, sequence
    uint32_t sequences_per_cache;
    uint32_t piece_keys;
    uint32_t pieces;
    float scale;
    float soft_cap;  // 0 for none
    Alibi alibi;
    Slots out_slots, query_slots, key_slots, value_slots, mask_slots, sink_slots;
    Slots half_queries, states;
};

static_assert(sizeof(Header) == 8 && sizeof(MapLaunch) == 648 && sizeof(ReshapeLaunch) == 144);
static_assert(sizeof(GetRowsLaunch) == 248 && sizeof(SetRowsLaunch) == 248 && sizeof(RmsNormLaunch) == 192);
static_assert(sizeof(SoftMaxLaunch) == 320 && sizeof(RopeLaunch) == 360 && sizeof(MatmulLaunch) == 288);
static_assert(sizeof(AttentionLaunch) == 464 && sizeof(AddIdLaunch) == 296 && sizeof(PoolLaunch) == 544);
static_assert(sizeof(WrapLaunch) == 176 && sizeof(SsmConvLaunch) == 448);

}  // namespace basalt::wire
