// A convolution along time, with weights of its own for each channel.
#include "dsp/kernels/arrange.h"

namespace basalt::kernels {
namespace {

class SsmConv {
public:
    SsmConv(Worker& worker, const wire::SsmConvLaunch& launch)
        : worker_(worker),
          launch_(launch),
          transpose_in_(worker, launch.in_offsets),
          transpose_weights_(worker, launch.weight_offsets) {}

    void load(const Step<4>& step) {
        const auto [token, sequence, channel, unused] = step.box.origin;
        const uint32_t channels = step.box.size[2];
        const uint32_t first_tap = step.piece * launch_.window.piece_taps;
        if (weights_.update(step.slot, {channel, first_tap})) {
            worker_.load(worker_.tile(launch_.weight_slots, weights_.slot(step.slot)), launch_.weights,
                         {{first_tap, channel}, {taps_in(step), channels, 1, 1}});
        }
        worker_.load(worker_.tile(launch_.in_slots, step.slot), launch_.in,
                     {{token + first_tap, channel, sequence}, {step.box.size[0] + taps_in(step) - 1, channels, 1, 1}});
    }

    void compute(const Step<4>& step) {
        const auto source = [&](Tile tile) { return GatherSource{tile.data, launch_.grid.tile[2] * tile.pitch}; };
        const Tile in = worker_.tile(launch_.by_token);
        const Tile weights = worker_.tile(launch_.by_tap);
        const Tile out = worker_.tile(launch_.out_slots, step.box_slot);
        transpose_in_(in.data, source(worker_.tile(launch_.in_slots, step.slot)));
        if (weights_.fresh(step.slot)) {
            transpose_weights_(weights.data, source(worker_.tile(launch_.weight_slots, weights_.slot(step.slot))));
        }

        const uint32_t taps = taps_in(step);
        for (uint32_t token = 0; token < step.box.size[0]; ++token) {
            for (uint32_t v = 0; v * F32::kLanes < step.box.size[2]; ++v) {
                Qf32 sum;
                for (uint32_t tap = 0; tap < taps; ++tap)
                    sum += load_at<F32>(in.row(token + tap), v) * load_at<F32>(weights.row(tap), v);
                store_at(out.row(token), v, step.piece == 0 ? sum : sum + load_at<F32>(out.row(token), v));
            }
        }
    }

    void store(const Step<4>& step) {
        if (!step.last_piece) return;
        const auto& [origin, size] = step.box;
        worker_.store(launch_.out, {{origin[2], origin[0], origin[1]}, {size[2], size[0], 1, 1}},
                      worker_.tile(launch_.out_slots, step.box_slot));
    }

private:
    [[nodiscard]] uint32_t taps_in(const Step<4>& step) const {
        return std::min(launch_.window.piece_taps, launch_.window.taps - step.piece * launch_.window.piece_taps);
    }

    Worker& worker_;
    const wire::SsmConvLaunch& launch_;
    Arranger transpose_in_, transpose_weights_;
    stream::SharedInput<std::pair<uint32_t, uint32_t>> weights_;
};

}  // namespace

void run(Worker& worker, const wire::SsmConvLaunch& launch) {
    run_pipeline(worker, launch.grid, launch.window.pieces, SsmConv(worker, launch));
}

}  // namespace basalt::kernels
