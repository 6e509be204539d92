// The rows engine, for ops that sum over a row before they can write any of it.
#pragma once

#include "dsp/kernels/prelude.h"

namespace basalt::kernels {

// A row of F32, or a piece of a long one.
struct Row {
    const std::byte* in;
    std::byte* out;
    uint32_t columns;
    uint32_t number;  // within the step's box

    [[nodiscard]] uint32_t vectors() const { return divide_up(columns, F32::kLanes); }
    [[nodiscard]] Mask lanes_of(uint32_t vector) const { return first_lanes<F32>(columns - vector * F32::kLanes); }
};

// `reduce` takes a piece into the state, and may leave work in `row.out`. `finish` follows a `reduce` of the same
// piece, once the state covers the whole row.
template <class Op>
concept RowOp = requires(Op op, typename Op::State state, const Step<4>& step, const Row& row) {
    op.load(step.box, step.slot);
    state = op.start(step);
    state = op.reduce(state, step, row);
    op.finish(state, row);
};

template <RowOp Op>
class Rows {
public:
    Rows(Worker& worker, const wire::RowsLaunch& launch, Op op) : worker_(worker), launch_(launch), op_(op) {}

    void run() { run_pipeline(worker_, launch_.grid, launch_.pieces == 1 ? 1 : 2 * launch_.pieces, *this); }

    void load(const Step<4>& step) {
        const Box<4> box = piece_of(step);
        worker_.load(worker_.tile(launch_.in_slots, step.slot), launch_.in, box);
        op_.load(box, step.slot);
    }

    void compute(const Step<4>& step) {
        const Tile in = worker_.tile(launch_.in_slots, step.slot);
        const Tile out = worker_.tile(launch_.out_slots, step.slot);
        const uint32_t columns = piece_of(step).size[0];
        for (uint32_t r = 0; r < rows_in(step.box); ++r) {
            const Row row{in.row(r), out.row(r), columns, r};
            const auto state = op_.reduce(step.piece == 0 ? op_.start(step) : state_, step, row);
            if (step.piece < launch_.pieces) state_ = state;
            if (writes(step)) op_.finish(state_, row);
        }
    }

    void store(const Step<4>& step) {
        if (writes(step)) worker_.store(launch_.out, piece_of(step), worker_.tile(launch_.out_slots, step.slot));
    }

private:
    [[nodiscard]] bool writes(const Step<4>& step) const { return launch_.pieces == 1 || step.piece >= launch_.pieces; }

    [[nodiscard]] Box<4> piece_of(const Step<4>& step) const {
        Box<4> box = step.box;
        box.origin[0] = (step.piece - (step.piece < launch_.pieces ? 0 : launch_.pieces)) * launch_.piece_columns;
        box.size[0] = std::min(launch_.piece_columns, box.size[0] - box.origin[0]);
        return box;
    }

    typename Op::State state_{};
    Worker& worker_;
    const wire::RowsLaunch& launch_;
    Op op_;
};

inline void scale_row(std::byte* out, const std::byte* in, uint32_t vectors, F32 factor) {
    for (uint32_t v = 0; v < vectors; ++v) store_at(out, v, load_at<F32>(in, v) * factor);
}

}  // namespace basalt::kernels
