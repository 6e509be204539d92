// The matmul engine on HVX. Weights stream past activations that stay put, a row of activations at a time.
#include "dsp/kernels/convert.h"
#include "dsp/kernels/dot.h"
#include "dsp/kernels/formats/formats.h"
#include "dsp/kernels/quantise.h"

namespace basalt::kernels {
namespace {

// One step's share of the product: `rows` of weights by `columns` of activations, over `values` of their length.
struct Product {
    Tile out;
    uint32_t rows, columns, values;
    bool continues;  // adds to what earlier pieces left in `out`

    void write(uint32_t column, uint32_t row, F32 sums) const {
        std::byte* to = out.row(column) + row * sizeof(float);
        store(to, continues ? F32(sums + load<F32>(to)) : sums);
    }
};

// F16 and F32 weights are multiplied as ggml stores them, along their rows.
template <class V>
struct DenseCore {
    static constexpr uint32_t kValuesPerElement = 1;

    Worker& worker;
    const wire::MatmulLaunch& launch;

    void prepare_activations(Tile from, const Product& p) const {
        const Tile operands = worker.tile(launch.operands);
        convert(operands.data, launch.operand_type, from.data, launch.activation_type, values_in(operands, p.columns));
        clear_tails(operands, p.columns, p.values * sizeof(typename V::Lane));
    }

    void multiply(Tile weights, const Product& p) const {
        if (launch.weight_type != launch.operand_type) {
            const Tile wide = worker.tile(launch.prepared);
            convert(wide.data, launch.operand_type, weights.data, launch.weight_type, values_in(wide, p.rows));
            weights = wide;
        }
        clear_tails(weights, p.rows, p.values * sizeof(typename V::Lane));
        const Tile operands = worker.tile(launch.operands);
        const uint32_t vectors = divide_up(p.values, V::kLanes);
        for (uint32_t c = 0; c < p.columns; ++c) {
            for (uint32_t r = 0; r < p.rows; r += F32::kLanes) {
                p.write(c, r, dot_rows<V>(weights.from_row(r), p.rows - r, operands.row(c), vectors));
            }
        }
    }

    static uint32_t values_in(Tile tile, uint32_t rows) { return rows * tile.pitch / sizeof(typename V::Lane); }
};

// The inner loop of decoding: 64 rows of weights by one row of activations.
template <Format F>
[[gnu::noinline]] void dot_panels(const std::byte* panel, QuantisedRow x, uint32_t blocks, const Product& p,
                                  uint32_t column, uint32_t row) {
    Pair<Qf32> totals;
    // A block's integers are scaled during the next block's multiplies, instead of at the end of their own long chain.
    Pair<I32> sums{zero<I32>(), zero<I32>()};
    Pair<F32> scales{zero<F32>(), zero<F32>()};
    const auto scale_into_totals = [&] {
        totals.lo += to_float(sums.lo) * scales.lo;
        totals.hi += to_float(sums.hi) * scales.hi;
    };
#pragma clang loop unroll(disable) pipeline(disable)
    for (uint32_t b = 0; b < blocks; ++b, panel += kPanelBytes<F>) {
        scale_into_totals();
        sums = F::dot(panel, x.values[b], x.summaries[b]);
        const auto [lower, upper] = load_at<F16>(panel, kScaleVector<F>) * splat(x.summaries[b].scale);
        scales = {lower, upper};
    }
    scale_into_totals();
    p.write(column, row, totals.lo);
    p.write(column, row + F32::kLanes, totals.hi * (1 / F::kUpperGain));
}

template <Format F>
struct QuantisedCore {
    static constexpr uint32_t kValuesPerElement = wire::kBlockValues;

    Worker& worker;
    const wire::MatmulLaunch& launch;

    [[nodiscard]] Tile operands() const { return {worker.scratch, launch.operands.pitch}; }

    void prepare_activations(Tile from, const Product& p) const {
        for (uint32_t c = 0; c < p.columns; ++c) {
            QuantisedRow(operands(), c).fill(from.row(c), p.values / wire::kBlockValues, F::kLowerBias, F::kUpperBias);
        }
    }

    void multiply(Tile weights, const Product& p) const {
        const uint32_t blocks = p.values / wire::kBlockValues;
        const uint32_t panel_rows = divide_up(p.rows, wire::kPanelRows);
        if (!launch.packed) weights = gather_panels(weights, panel_rows, blocks);
        for (uint32_t c = 0; c < p.columns; ++c) {
            for (uint32_t r = 0; r < panel_rows; ++r) {
                dot_panels<F>(weights.row(r), QuantisedRow(operands(), c), blocks, p, c, r * wire::kPanelRows);
            }
        }
    }

    // Rows that the host could not repack are repacked here, so that one inner loop serves all.
    [[nodiscard]] Tile gather_panels(Tile plain, uint32_t panel_rows, uint32_t blocks) const {
        const Tile panels = worker.tile(launch.prepared);
        const auto pitch = static_cast<int32_t>(plain.pitch);
        PlainBlock block{
            .source = {}, .row_offsets = lane_numbers<I32>() * splat(pitch), .half_panel = splat(32 * pitch)};
        for (uint32_t r = 0; r < panel_rows; ++r) {
            const GatherSource rows{plain.row(r * wire::kPanelRows), wire::kPanelRows * plain.pitch};
            for (uint32_t b = 0; b < blocks; ++b) {
                std::byte* panel = panels.row(r) + b * kPanelBytes<F>;
                block.source = rows.from(b * block_bytes(F::kType));
                F::gather(panel, block);
                block.gather_scales(panel + kScaleVector<F> * kVectorBytes);
            }
            finish_gathers(panels.data);
            for (uint32_t b = 0; b < blocks; ++b) F::finish_gathered(panels.row(r) + b * kPanelBytes<F>);
        }
        return panels;
    }
};

template <class Core>
class Matmul {
public:
    Matmul(Worker& worker, const wire::MatmulLaunch& launch)
        : worker_(worker), launch_(launch), core_{worker, launch} {}

    void run() { run_pipeline(worker_, launch_.grid, launch_.pieces, *this); }

    void load(const Step<4>& step) {
        const auto& [origin, size] = step.box;
        const uint32_t first = step.piece * launch_.piece_values;
        const uint32_t values = values_in(step);
        if (activations_.update(step.slot, {step.piece, origin[1], origin[2], origin[3]})) {
            worker_.load(worker_.tile(launch_.activation_slots, activations_.slot(step.slot)), launch_.activations,
                         {{first, origin[1], origin[2], origin[3]}, {values, size[1], 1, 1}});
        }
        const auto rows = [&](uint32_t count) { return launch_.packed ? count / wire::kPanelRows : count; };
        worker_.load(worker_.tile(launch_.weight_slots, step.slot), launch_.weights,
                     {{first / Core::kValuesPerElement, rows(origin[0]), origin[2] / launch_.broadcast[0],
                       origin[3] / launch_.broadcast[1]},
                      {values / Core::kValuesPerElement, rows(size[0]), 1, 1}});
    }

    void compute(const Step<4>& step) {
        const Product product{.out = worker_.tile(launch_.out_slots, step.box_slot),
                              .rows = step.box.size[0],
                              .columns = step.box.size[1],
                              .values = values_in(step),
                              .continues = step.piece > 0};
        if (activations_.fresh(step.slot)) {
            core_.prepare_activations(worker_.tile(launch_.activation_slots, activations_.slot(step.slot)), product);
        }
        core_.multiply(worker_.tile(launch_.weight_slots, step.slot), product);
    }

    void store(const Step<4>& step) {
        if (step.last_piece) worker_.store(launch_.out, step.box, worker_.tile(launch_.out_slots, step.box_slot));
    }

private:
    struct Key {
        uint32_t piece, column, plane, batch;
        bool operator==(const Key&) const = default;
    };

    [[nodiscard]] uint32_t values_in(const Step<4>& step) const {
        return std::min(launch_.piece_values, launch_.activations.extent[0] - step.piece * launch_.piece_values);
    }

    Worker& worker_;
    const wire::MatmulLaunch& launch_;
    Core core_;
    stream::SharedInput<Key> activations_;
};

}  // namespace

void run(Worker& worker, const wire::MatmulLaunch& launch) {
    if (launch.operand_type == Type::kF32) return Matmul<DenseCore<F32>>(worker, launch).run();
    if (launch.operand_type == Type::kF16) return Matmul<DenseCore<F16>>(worker, launch).run();
    with_format(launch.weight_type, [&]<Format F>(F) { Matmul<QuantisedCore<F>>(worker, launch).run(); });
}

}  // namespace basalt::kernels
