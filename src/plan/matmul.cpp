#include "plan/ops.h"
#include "plan/repack.h"
#include "plan/tiling.h"

namespace basalt::plan {
namespace {

using wire::Type;

// Enough to hide the fetching of weights, few enough to keep the activations in the scalar core's cache.
constexpr uint32_t kMaxColumns = 32;
constexpr uint32_t kMaxWeightTileBytes = 512 * 1024;
constexpr uint32_t kDenseRowStep = 32;

// Where a MUL_MAT node keeps its precision hints.
constexpr uint32_t kAccumulatorPrecision = 0;
constexpr uint32_t kActivationPrecision = 3;

// A lower number is a higher precision.
bool needs_more_than(int32_t hint, ggml_prec precision) { return hint != GGML_PREC_UNDEFINED && hint < precision; }

Type operand_type_for(const Job& job, Type weights) {
    const int32_t hint = job.integer(kActivationPrecision);
    if (is_quantised(weights)) {
        require(!needs_more_than(hint, GGML_PREC_Q8),
                "quantised weights need 8-bit activations, which the graph forbids");
        return Type::kQ8_0;
    }
    // Graphs ask for a wide accumulator when values leave F16's range, so the activations must not pass through F16.
    const bool wide =
        needs_more_than(hint, GGML_PREC_F16) || needs_more_than(job.integer(kAccumulatorPrecision), GGML_PREC_F16);
    return weights == Type::kF16 && (!wide || job.source(1).type == GGML_TYPE_F16) ? Type::kF16 : Type::kF32;
}

class MatmulPlanner {
public:
    // For `rows` rows of the weights from `first_row` on, which are all packed or all plain.
    MatmulPlanner(const Job& job, uint32_t first_row, uint32_t rows, bool packed) : job_(job) {
        const ggml_tensor& weights = job.source(0);
        launch_.weight_type =
            type_among(weights, {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_Q4_0, GGML_TYPE_Q8_0}, "weights");
        launch_.activation_type = quantised()
                                      ? type_among(job.source(1), {GGML_TYPE_F32}, "activations")
                                      : type_among(job.source(1), {GGML_TYPE_F32, GGML_TYPE_F16}, "activations");
        type_among(job.node, {GGML_TYPE_F32}, "result");
        launch_.operand_type = operand_type_for(job, launch_.weight_type);
        launch_.packed = packed;
        launch_.activations = view_of(&job.source(1));
        launch_.broadcast = {static_cast<uint32_t>(job.node.ne[2] / weights.ne[2]),
                             static_cast<uint32_t>(job.node.ne[3] / weights.ne[3])};

        launch_.out = view_of(&job.node);
        launch_.out.address = uint64_t{first_row} * launch_.out.stride[0];
        launch_.out.extent[0] = rows;

        wire::View& view = launch_.weights = view_of(&weights);
        view.address = uint64_t{first_row} * view.stride[1];
        view.extent[1] = rows;
        if (packed) {
            view.element_bytes = view.stride[0] = panel_bytes(launch_.weight_type);
            view.extent[1] /= wire::kPanelRows;
            view.stride[1] *= wire::kPanelRows;
        }
    }

    void add() {
        fit_vtcm(job_.resources, job_.resources.vtcm_share / 3,
                 [&](uint32_t tile_bytes, VtcmLayout& layout) { lay_out(tile_bytes, layout); });
        job_.plan.add(launch_,
                      {{launch_.out.address, kResult}, {launch_.weights.address, 0}, {launch_.activations.address, 1}});
    }

private:
    [[nodiscard]] bool quantised() const { return is_quantised(launch_.weight_type); }

    [[nodiscard]] uint64_t weight_row_bytes(uint32_t values) const {
        const ggml_type type = job_.source(0).type;
        return quantised() ? ggml_row_size(type, values) : padded_bytes(values, ggml_type_size(type));
    }

    void lay_out(uint32_t tile_bytes, VtcmLayout& layout) {
        constexpr uint32_t kGroupValues = wire::kActivationGroupBlocks * wire::kBlockValues;
        constexpr uint32_t kMaxPiece = wire::kScratchBytes / wire::kActivationGroupBytes * kGroupValues;
        const uint32_t length = launch_.activations.extent[0];
        const uint32_t row_step = quantised() ? wire::kPanelRows : kDenseRowStep;
        const uint32_t value_step = quantised() ? wire::kBlockValues : kPaddedValues;

        // A row is cut into pieces only if the fewest rows that a core takes would overflow the tile.
        const uint64_t steps_that_fit = tile_bytes / (row_step * weight_row_bytes(value_step));
        const uint32_t longest = std::clamp<uint64_t>(steps_that_fit * value_step, value_step, kMaxPiece);
        launch_.piece_values = std::min(length, round_up(divide_up(length, divide_up(length, longest)), value_step));
        launch_.pieces = divide_up(length, launch_.piece_values);

        const uint32_t groups = divide_up(launch_.piece_values, kGroupValues);
        const uint32_t padded_values =
            quantised() ? groups * kGroupValues : round_up(launch_.piece_values, kPaddedValues);
        uint32_t columns = std::min<uint32_t>(kMaxColumns, tile_bytes / 4 / (padded_values * sizeof(float)));
        if (quantised()) columns = std::min(columns, wire::kScratchBytes / (groups * wire::kActivationGroupBytes));
        columns = std::clamp(columns, 1U, launch_.out.extent[1]);

        // Two tiles a thread, where there are that many, let it multiply while it fetches.
        const wire::Dims<4>& extent = launch_.out.extent;
        const uint64_t passes = uint64_t{divide_up(extent[1], columns)} * extent[2] * extent[3];
        const uint64_t row_bytes = weight_row_bytes(launch_.piece_values);
        const uint64_t most_rows = std::min({extent[0] * passes / (2 * job_.resources.threads),
                                             std::min(tile_bytes, kMaxWeightTileBytes) / row_bytes,
                                             uint64_t{tile_bytes} / 4 / (columns * sizeof(float))});
        launch_.grid = make_grid<4>(extent, {multiple_within(most_rows, row_step), columns, 1, 1});

        const uint32_t rows = round_up(launch_.grid.tile[0], row_step);
        launch_.out_slots = layout.two_slots(columns, rows * sizeof(float));
        launch_.activation_slots = layout.two_slots(columns, padded_values * launch_.activations.element_bytes);
        if (quantised()) {
            lay_out_panels(rows, row_bytes, layout);
            launch_.operands.pitch = groups * wire::kActivationGroupBytes;
        } else {
            const uint32_t operand_pitch = padded_values * (launch_.operand_type == Type::kF16 ? 2 : 4);
            launch_.weight_slots = layout.two_slots(rows, row_bytes);
            launch_.operands = layout.one_slot(columns, operand_pitch);
            if (launch_.weight_type != launch_.operand_type) launch_.prepared = layout.one_slot(rows, operand_pitch);
        }
    }

    void lay_out_panels(uint32_t rows, uint64_t row_bytes, VtcmLayout& layout) {
        if (launch_.packed) {
            launch_.weight_slots = layout.two_slots(rows / wire::kPanelRows, wire::kPanelRows * row_bytes);
        } else {
            launch_.weight_slots = layout.two_gather_sources(rows, row_bytes);
            launch_.prepared = layout.one_slot(rows / wire::kPanelRows, wire::kPanelRows * row_bytes);
        }
    }

    const Job& job_;
    wire::MatmulLaunch launch_{};
};

}  // namespace

void plan_matmul(const Job& job) {
    const uint32_t rows = job.source(0).ne[1];
    const uint32_t packed = job.repacked ? panel_rows(job.source(0)) : 0;
    if (packed > 0) MatmulPlanner(job, 0, packed, true).add();
    if (packed < rows) MatmulPlanner(job, packed, rows - packed, false).add();
}

}  // namespace basalt::plan
