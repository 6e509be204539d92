// The one loop that every kernel runs in: it splits a grid over the threads and overlaps DMA with arithmetic.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "dsp/stream/worker.h"

namespace basalt::stream {

// A box takes one step, or several when it is summed over something that comes in pieces.
template <uint32_t Rank>
struct alignas(8) Step {
    Box<Rank> box;
    uint32_t piece;
    bool last_piece;
    uint32_t slot;      // alternates from step to step
    uint32_t box_slot;  // alternates from box to box
};

// `load` asks for a step's inputs; `compute` runs once they are there; `store` asks for its results to be written.
// Whatever was stored from a slot has left it by the time that `compute` sees the slot again.
template <class S, uint32_t Rank>
concept Stages = requires(S stages, const Step<Rank>& step) {
    stages.load(step);
    stages.compute(step);
    stages.store(step);
};

template <uint32_t Rank>
Step<Rank> first_step(const wire::Grid<Rank>& grid, uint32_t box_number, uint32_t pieces) {
    Step<Rank> step{.box = {}, .piece = 0, .last_piece = pieces == 1, .slot = 0, .box_slot = 0};
    for (uint32_t d = 0; box_number > 0; box_number /= grid.tiles[d++]) {
        step.box.origin[d] = box_number % grid.tiles[d] * grid.tile[d];
    }
    for (uint32_t d = 0; d < Rank; ++d) step.box.size[d] = std::min(grid.tile[d], grid.extent[d] - step.box.origin[d]);
    return step;
}

template <uint32_t Rank>
void advance(Step<Rank>& step, const wire::Grid<Rank>& grid, uint32_t pieces) {
    step.slot ^= 1;
    step.piece = step.last_piece ? 0 : step.piece + 1;
    step.last_piece = step.piece + 1 == pieces;
    if (step.piece > 0) return;

    step.box_slot ^= 1;
    for (uint32_t d = 0; d < Rank; ++d) {
        uint32_t& origin = step.box.origin[d];
        origin += step.box.size[d];
        if (origin == grid.extent[d]) origin = 0;
        step.box.size[d] = std::min(grid.tile[d], grid.extent[d] - origin);
        if (origin > 0) return;
    }
}

// Runs this worker's share of the boxes, and returns when its results are in DDR.
template <uint32_t Rank, Stages<Rank> S>
void run_pipeline(Worker& worker, const wire::Grid<Rank>& grid, uint32_t pieces, S&& stages) {
    const uint32_t share = grid.count / worker.threads;
    const uint32_t extra = grid.count % worker.threads;
    uint32_t boxes = share + (worker.index < extra ? 1 : 0);
    if (boxes == 0) return;

    Step<Rank> next = first_step(grid, worker.index * share + std::min(worker.index, extra), pieces);
    stages.load(next);
    Channel::Ticket next_loaded = worker.dma.ticket();
    while (boxes > 0) {
        const Step<Rank> step = next;
        const Channel::Ticket loaded = next_loaded;
        if (step.last_piece) --boxes;
        if (boxes > 0) {
            advance(next, grid, pieces);
            stages.load(next);
            next_loaded = worker.dma.ticket();
        }
        worker.dma.wait(loaded);
        stages.compute(step);
        stages.store(step);
    }
    worker.dma.drain();
}

// For an input that consecutive steps may share: it is fetched, into the other slot, only when its key changes.
template <class Key>
class SharedInput {
public:
    // Called by `load`: is there anything to fetch?
    bool update(uint32_t step_slot, const Key& key) {
        const bool changed = !started_ || key != key_;
        started_ = true;
        key_ = key;
        steps_[step_slot] = {.slot = steps_[step_slot ^ 1].slot ^ (changed ? 1 : 0), .fresh = changed};
        return changed;
    }

    [[nodiscard]] uint32_t slot(uint32_t step_slot) const { return steps_[step_slot].slot; }
    [[nodiscard]] bool fresh(uint32_t step_slot) const { return steps_[step_slot].fresh; }

private:
    struct Use {
        uint32_t slot;
        bool fresh;
    };
    std::array<Use, 2> steps_{};
    Key key_{};
    bool started_ = false;
};

}  // namespace basalt::stream
