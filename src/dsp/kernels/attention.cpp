// Flash attention on HVX. A box is a set of query rows that share one K/V head, which streams past them once.
#include "dsp/kernels/convert.h"
#include "dsp/kernels/dot.h"
#include "dsp/kernels/softmax.h"

namespace basalt::kernels {
namespace {

// Weights are multiplied as F16. This gain keeps the small ones out of its denormals.
constexpr float kWeightGain = 0x1p12F;

// What one query row has gathered so far. Its weighted sum of values follows it, as pairs of even and odd columns.
struct RowState {
    RunningSoftmax softmax;

    Pair<F32>* sums() { return reinterpret_cast<Pair<F32>*>(this + 1); }
};
static_assert(sizeof(RowState) == wire::kSoftmaxStateBytes);

// Up to kAttentionKeys keys, with their values and one token's mask.
struct KeyBlock {
    Tile keys, values;
    uint32_t count;
    Pair<F32> mask;
};

class Attention {
public:
    Attention(Worker& worker, const wire::AttentionLaunch& launch)
        : worker_(worker),
          launch_(launch),
          key_vectors_(divide_up(launch.keys.extent[0], F16::kLanes)),
          value_vectors_(divide_up(launch.values.extent[0], F16::kLanes)) {}

    void load(const Step<4>& step) const {
        const Box<4> rows = query_rows(step, launch_.queries);
        if (step.piece == 0) {
            worker_.load(worker_.tile(launch_.query_slots, step.box_slot), launch_.queries, rows);
            if (launch_.sinks.present) {
                worker_.load(worker_.tile(launch_.sink_slots, step.box_slot), launch_.sinks,
                             {{0, rows.origin[1]}, {1, rows.size[1], 1, 1}});
            }
        }
        const uint32_t first = step.piece * launch_.piece_keys;
        const wire::Dims<4> origin{0, first, step.box.origin[2], step.box.origin[3] / launch_.sequences_per_cache};
        worker_.load(worker_.tile(launch_.key_slots, step.slot), launch_.keys,
                     {origin, {launch_.keys.extent[0], keys_in(step), 1, 1}});
        worker_.load(worker_.tile(launch_.value_slots, step.slot), launch_.values,
                     {origin, {launch_.values.extent[0], keys_in(step), 1, 1}});
        if (const wire::View& mask = launch_.mask; mask.present) {
            worker_.load(worker_.tile(launch_.mask_slots, step.slot), mask,
                         {{first, rows.origin[2], rows.origin[1] % mask.extent[2], rows.origin[3] % mask.extent[3]},
                          {keys_in(step), rows.size[2], 1, 1}});
        }
    }

    void compute(const Step<4>& step) const {
        if (step.piece == 0) start(step);

        const Tile keys = worker_.tile(launch_.key_slots, step.slot);
        const Tile values = worker_.tile(launch_.value_slots, step.slot);
        const uint32_t count = keys_in(step);
        const uint32_t heads = step.box.size[0];
        const uint32_t first_head = query_rows(step, launch_.queries).origin[1];
        clear_tails(keys, count, launch_.keys.extent[0] * sizeof(Half));
        for (uint32_t token = 0; token < step.box.size[1]; ++token) {
            for (uint32_t first = 0; first < count; first += wire::kAttentionKeys) {
                const KeyBlock block{.keys = keys.from_row(first),
                                     .values = values.from_row(first),
                                     .count = std::min(wire::kAttentionKeys, count - first),
                                     .mask = mask_of(step, token, first, count - first)};
                if (!any(max(block.mask.lo, block.mask.hi) > splat(kVeryNegative))) continue;
                for (uint32_t h = 0; h < heads; ++h) attend(token * heads + h, first_head + h, block);
            }
        }

        if (step.last_piece) finish(step);
    }

    void store(const Step<4>& step) const {
        if (!step.last_piece) return;
        worker_.store(launch_.out, query_rows(step, launch_.out), worker_.tile(launch_.out_slots, step.box_slot));
    }

private:
    [[nodiscard]] Box<4> query_rows(const Step<4>& step, const wire::View& view) const {
        const auto& [origin, size] = step.box;
        return {{0, origin[2] * launch_.grid.extent[0] + origin[0], origin[1], origin[3]},
                {view.extent[0], size[0], size[1], 1}};
    }

    [[nodiscard]] uint32_t keys_in(const Step<4>& step) const {
        return std::min(launch_.piece_keys, launch_.keys.extent[1] - step.piece * launch_.piece_keys);
    }

    [[nodiscard]] RowState& state_of(uint32_t row) const {
        return *reinterpret_cast<RowState*>(worker_.tile(launch_.states).row(row));
    }

    // Lanes beyond the last key are masked like any other.
    [[nodiscard]] Pair<F32> mask_of(const Step<4>& step, uint32_t token, uint32_t first, uint32_t keys) const {
        const std::byte* row = worker_.tile(launch_.mask_slots, step.slot).row(token);
        const F16 mask = launch_.mask.present ? hw::load<F16>(row + first * sizeof(Half)) : zero<F16>();
        return widen(select(first_lanes<F16>(keys), mask, splat(kHalfMinusInfinity)));
    }

    void start(const Step<4>& step) const {
        const uint32_t rows = step.box.size[0] * step.box.size[1];
        const Tile queries = worker_.tile(launch_.half_queries);
        convert(queries.data, Type::kF16, worker_.tile(launch_.query_slots, step.box_slot).data, Type::kF32,
                rows * key_vectors_ * F16::kLanes);
        clear_tails(queries, rows, launch_.keys.extent[0] * sizeof(Half));
        for (uint32_t r = 0; r < rows; ++r) {
            RowState& state = state_of(r);
            state.softmax = {};
            for (uint32_t v = 0; v < value_vectors_; ++v) state.sums()[v] = {zero<F32>(), zero<F32>()};
        }
    }

    [[nodiscard]] F32 scores(const std::byte* query, const KeyBlock& block, uint32_t first) const {
        if (first >= block.count) return zero<F32>();
        const F32 scaled =
            dot_rows<F16>(block.keys.from_row(first), block.count - first, query, key_vectors_) * launch_.scale;
        return launch_.soft_cap == 0 ? scaled : F32(tanh(scaled) * launch_.soft_cap);
    }

    void attend(uint32_t row, uint32_t head, const KeyBlock& block) const {
        const std::byte* query = worker_.tile(launch_.half_queries).row(row);
        const F32 slope = alibi_slope(launch_.alibi, head);
        const F32 lo = add_mask(scores(query, block, 0), block.mask.lo, slope);
        const F32 hi = add_mask(scores(query, block, F32::kLanes), block.mask.hi, slope);

        RowState& state = state_of(row);
        RunningSoftmax softmax = state.softmax;
        const F32 shrink = softmax.raise_peak(max_of_lanes(max(lo, hi)));
        const Pair<Qf32> weights{softmax.weigh(lo) * kWeightGain, softmax.weigh(hi) * kWeightGain};
        state.softmax = softmax;

        // The scalar core hands each weight back to all the lanes.
        hw::store(worker_.scratch, deinterleave(narrow_interleaved(weights)));
        for (uint32_t v = 0; v < value_vectors_; ++v) {
            add_values(state.sums()[v], shrink, reinterpret_cast<const Half*>(worker_.scratch),
                       {block.values.data + v * kVectorBytes, block.values.pitch}, block.count);
        }
    }

    static void add_values(Pair<F32>& sums, F32 shrink, const Half* weights, Tile values, uint32_t count) {
        Pair<Qf32> total{sums.lo * shrink, sums.hi * shrink};
#pragma clang loop unroll_count(8)
        for (uint32_t key = 0; key < count; ++key) {
            const Pair<Qf32> weighted = hw::load<F16>(values.row(key)) * splat(weights[key]);
            total.lo += weighted.lo;
            total.hi += weighted.hi;
        }
        sums = {total.lo, total.hi};
    }

    void finish(const Step<4>& step) const {
        const Tile out = worker_.tile(launch_.out_slots, step.box_slot);
        const Tile sinks = worker_.tile(launch_.sink_slots, step.box_slot);
        for (uint32_t token = 0, row = 0; token < step.box.size[1]; ++token) {
            for (uint32_t h = 0; h < step.box.size[0]; ++h, ++row) {
                RowState& state = state_of(row);
                const F32 shrink = launch_.sinks.present ? state.softmax.add_sink(sinks.row(h)) : splat(1.0F);
                const F32 factor = shrink * (1 / kWeightGain) * state.softmax.inverse_total();
                for (uint32_t v = 0; v < value_vectors_; ++v) {
                    const auto [even, odd] = state.sums()[v];
                    store_floats<float>(out.row(row), v * kPairLanes,
                                        interleave(Pair<F32>{even * factor, odd * factor}));
                }
            }
        }
    }

    Worker& worker_;
    const wire::AttentionLaunch& launch_;
    uint32_t key_vectors_, value_vectors_;
};

}  // namespace

void run(Worker& worker, const wire::AttentionLaunch& launch) {
    run_pipeline(worker, launch.grid, launch.pieces, Attention(worker, launch));
}

}  // namespace basalt::kernels
