#include "dsp/kernels/softmax.h"

#include "dsp/kernels/rows.h"

namespace basalt::kernels {
namespace {

// A box holds rows of one head.
struct SoftMax {
    using State = RunningSoftmax;

    Worker& worker;
    const wire::SoftMaxLaunch& launch;

    void load(Box<4> box, uint32_t slot) const {
        if (launch.sinks.present) {
            worker.load(worker.tile(launch.sink_slots, slot), launch.sinks, {{box.origin[2]}, {1, 1, 1, 1}});
        }
        if (launch.mask.present) {
            box.origin[2] %= launch.mask.extent[2];
            box.origin[3] %= launch.mask.extent[3];
            worker.load(worker.tile(launch.mask_slots, slot), launch.mask, box);
        }
    }

    [[nodiscard]] State start(const Step<4>& step) const {
        State state;
        if (launch.sinks.present) state.add_sink(worker.tile(launch.sink_slots, step.slot).data);
        return state;
    }

    [[nodiscard]] State reduce(State state, const Step<4>& step, const Row& row) const {
        write_scores(step, row);
        const uint32_t last = row.vectors() - 1;
        F32 highest = select(row.lanes_of(last), load_at<F32>(row.out, last), splat(2 * kVeryNegative));
        store_at(row.out, last, highest);
        for (uint32_t v = 0; v < last; ++v) highest = max(highest, load_at<F32>(row.out, v));

        state.raise_peak(max_of_lanes(highest));
        for (uint32_t v = 0; v <= last; ++v) store_at(row.out, v, state.weigh(load_at<F32>(row.out, v)));
        return state;
    }

    static void finish(const State& state, const Row& row) {
        scale_row(row.out, row.out, row.vectors(), state.inverse_total());
    }

private:
    void write_scores(const Step<4>& step, const Row& row) const {
        const F32 floor = splat(kVeryNegative);
        const F32 scale = splat(launch.scale);
        const auto scaled = [=](F32 x) { return select(x > floor, F32(x * scale), floor); };
        if (!launch.mask.present) {
            for (uint32_t v = 0; v < row.vectors(); ++v) store_at(row.out, v, scaled(load_at<F32>(row.in, v)));
            return;
        }

        const F32 slope = alibi_slope(launch.alibi, step.box.origin[2]);
        const std::byte* mask = worker.tile(launch.mask_slots, step.slot).row(row.number);
        const bool half_mask = launch.mask.element_bytes == sizeof(Half);
        for (uint32_t i = 0; i < row.columns; i += kPairLanes) {
            const Pair<F32> x = load_floats<float>(row.in, i);
            const Pair<F32> m = half_mask ? load_floats<Half>(mask, i) : load_floats<float>(mask, i);
            store_floats<float>(row.out, i, {add_mask(scaled(x.lo), m.lo, slope), add_mask(scaled(x.hi), m.hi, slope)});
        }
    }
};

}  // namespace

void run(Worker& worker, const wire::SoftMaxLaunch& launch) {
    Rows(worker, launch.rows, SoftMax{worker, launch}).run();
}

}  // namespace basalt::kernels
