// Rotary position embedding. A box holds heads of one token, so they share their sines and cosines.
#include "dsp/kernels/convert.h"

namespace basalt::kernels {
namespace {

class Rope {
public:
    Rope(Worker& worker, const wire::RopeLaunch& launch)
        : worker_(worker), launch_(launch), vectors_(divide_up(launch.pairs, F32::kLanes)) {}

    void load(const Step<4>& step) {
        if (launch_.factors.present && !std::exchange(factors_requested_, true)) {
            worker_.load(worker_.tile(launch_.rates), launch_.factors, {{}, {launch_.pairs, 1, 1, 1}});
        }
        worker_.load(worker_.tile(launch_.position_slots, step.slot), launch_.positions,
                     {{step.box.origin[2]}, {1, 1, 1, 1}});
        worker_.load(worker_.tile(launch_.rows.in_slots, step.slot), launch_.rows.in, step.box);
    }

    void compute(const Step<4>& step) {
        if (!std::exchange(rates_ready_, true)) prepare_rates();
        prepare_angles(broadcast_first(hw::load<I32>(worker_.tile(launch_.position_slots, step.slot).data)));

        const Tile in = worker_.tile(launch_.rows.in_slots, step.slot);
        const Tile out = worker_.tile(launch_.rows.out_slots, step.slot);
        const Tile floats = launch_.type == Type::kF32 ? out : worker_.tile(launch_.work);
        const uint32_t values = step.box.size[1] * floats.pitch / sizeof(float);
        convert(floats.data, Type::kF32, in.data, launch_.type, values);
        for (uint32_t r = 0; r < step.box.size[1]; ++r) rotate(floats.row(r) + launch_.first_column * sizeof(float));
        if (floats.data != out.data) convert(out.data, launch_.type, floats.data, Type::kF32, values);
    }

    void store(const Step<4>& step) {
        worker_.store(launch_.rows.out, step.box, worker_.tile(launch_.rows.out_slots, step.slot));
    }

private:
    void prepare_rates() {
        const auto* table = reinterpret_cast<const std::byte*>(&launch_ + 1);
        std::byte* rates = worker_.tile(launch_.rates).data;
        for (uint32_t v = 0; v < vectors_; ++v) {
            F32 turns = load_unaligned<F32>(table + v * kVectorBytes);
            if (launch_.factors.present) turns = turns * reciprocal(load_at<F32>(rates, v));
            store_at(rates, v, Phase::from_turns(turns).units);
        }
    }

    void prepare_angles(I32 position) {
        for (uint32_t v = 0; v < vectors_; ++v) {
            const Phase rate{load_at<I32>(worker_.tile(launch_.rates).data, v)};
            const auto [sine, cosine] = sine_cosine(rate * position);
            store_at(worker_.tile(launch_.sines).data, v, sine * launch_.magnitude);
            store_at(worker_.tile(launch_.cosines).data, v, cosine * launch_.magnitude);
        }
    }

    // In place, 32 pairs at a time.
    void rotate(std::byte* columns) const {
        for (uint32_t v = 0; v < vectors_; ++v) {
            const F32 sine = load_at<F32>(worker_.tile(launch_.sines).data, v);
            const F32 cosine = load_at<F32>(worker_.tile(launch_.cosines).data, v);
            const auto turn = [&](Pair<F32> p) {
                return Pair<F32>{p.lo * cosine - p.hi * sine, p.lo * sine + p.hi * cosine};
            };
            const uint32_t pairs = std::min(F32::kLanes, launch_.pairs - v * F32::kLanes);
            if (launch_.adjacent) {
                std::byte* first = columns + 2 * v * kVectorBytes;
                const Pair<F32> x{load_unaligned<F32>(first), load_unaligned<F32>(first + kVectorBytes)};
                const Pair<F32> y = interleave(turn(deinterleave(x)));
                store_first(first, y.lo, std::min(2 * pairs, F32::kLanes));
                if (2 * pairs > F32::kLanes) store_first(first + kVectorBytes, y.hi, 2 * pairs - F32::kLanes);
            } else {
                std::byte* first = columns + v * kVectorBytes;
                std::byte* second = first + launch_.pairs * sizeof(float);
                const Pair<F32> y = turn({load_unaligned<F32>(first), load_unaligned<F32>(second)});
                store_first(first, y.lo, pairs);
                store_first(second, y.hi, pairs);
            }
        }
    }

    Worker& worker_;
    const wire::RopeLaunch& launch_;
    uint32_t vectors_;
    bool factors_requested_ = false;
    bool rates_ready_ = false;
};

}  // namespace

void run(Worker& worker, const wire::RopeLaunch& launch) {
    run_pipeline(worker, launch.rows.grid, 1, Rope(worker, launch));
}

}  // namespace basalt::kernels
