// Pooling. A tile's input is laid out with its padding, so borders are like the interior. Tiles are dense arrays that
// run on from row to row and from plane to plane, so narrow planes still fill the vectors.
#include <limits>

#include "dsp/kernels/arrange.h"
#include "dsp/kernels/convert.h"

namespace basalt::kernels {
namespace {

using Launch = wire::PoolLaunch;

struct Largest {
    static constexpr float kPadding = -std::numeric_limits<float>::infinity();
    static constexpr Half kHalfPadding = kHalfMinusInfinity;
    F32 operator()(F32 a, F32 b) const { return max(a, b); }
};

struct Total {
    static constexpr float kPadding = 0;
    static constexpr Half kHalfPadding{0};
    F32 operator()(F32 a, F32 b) const { return a + b; }
};

// What a step needs of the input along one dimension.
struct Reach {
    uint32_t taps;
    uint32_t skipped;       // padding before the part that exists
    uint32_t first, count;  // that part

    Reach(const wire::Window& window, uint32_t piece, uint32_t origin, uint32_t size, uint32_t extent)
        : taps(std::min(window.piece_taps, window.taps - piece * window.piece_taps)) {
        const int64_t start = int64_t{origin} * window.stride - window.padding + piece * window.piece_taps;
        first = std::clamp<int64_t>(start, 0, extent);
        count = std::clamp<int64_t>(start + (size - 1) * window.stride + taps, first, extent) - first;
        skipped = first - start;
    }
};

template <class Combine>
class Pool {
public:
    Pool(Worker& worker, const Launch& launch)
        : worker_(worker),
          launch_(launch),
          planes_(launch.grid.tile[2] * launch.grid.tile[3]),
          lines_(planes_ * launch.grid.tile[1]),
          outputs_(lines_ * launch.grid.tile[0]),
          down_(worker, launch.down_offsets),
          along_(worker, launch.along_offsets),
          columns_(worker, launch.columns) {}

    void run() { run_pipeline(worker_, launch_.grid, launch_.x.pieces * launch_.y.pieces, *this); }

    void load(const Step<4>& step) {
        const auto [x, y] = reach_of(step);
        const uint32_t element = launch_.in.element_bytes;
        const Tile staged = worker_.tile(launch_.in_slots, step.slot);
        if (x.count < launch_.x.span || y.count < launch_.y.span) {
            fill(staged.data, inputs() * element,
                 element == sizeof(Half) ? as<U8>(splat(Combine::kHalfPadding)) : as<U8>(splat(Combine::kPadding)));
        }
        if (x.count == 0 || y.count == 0) return;
        const auto& [origin, size] = step.box;
        worker_.load({staged.row(y.skipped) + x.skipped * element, staged.pitch}, launch_.in,
                     {{x.first, y.first, origin[2], origin[3]}, {x.count, y.count, size[2], size[3]}},
                     {launch_.y.span, launch_.grid.tile[2]});
    }

    void compute(const Step<4>& step) {
        const auto [x, y] = reach_of(step);
        std::byte* in = worker_.tile(launch_.in_slots, step.slot).data;
        if (launch_.in_type != Type::kF32) {
            convert(worker_.tile(launch_.floats).data, Type::kF32, in, launch_.in_type, inputs());
            in = worker_.tile(launch_.floats).data;
        }

        std::byte* out = worker_.tile(launch_.out_slots, step.box_slot).data;
        std::byte* partial = step.piece == 0 ? out : worker_.tile(launch_.partial).data;
        pool_along(partial, pool_down(in, y.taps), x.taps);
        if (step.piece > 0) combine_into(out, partial, outputs_);
        if (step.last_piece) finish(out, step);
    }

    void store(const Step<4>& step) {
        if (!step.last_piece) return;
        worker_.store(launch_.out, step.box, worker_.tile(launch_.out_slots, step.box_slot),
                      {launch_.grid.tile[1], launch_.grid.tile[2]});
    }

private:
    [[nodiscard]] uint32_t inputs() const { return planes_ * launch_.y.span * launch_.x.span; }

    [[nodiscard]] std::pair<Reach, Reach> reach_of(const Step<4>& step) const {
        const auto& [origin, size] = step.box;
        return {Reach(launch_.x, step.piece % launch_.x.pieces, origin[0], size[0], launch_.in.extent[0]),
                Reach(launch_.y, step.piece / launch_.x.pieces, origin[1], size[1], launch_.in.extent[1])};
    }

    static void combine_into(std::byte* __restrict to, const std::byte* __restrict more, uint32_t count) {
        for (uint32_t v = 0; v * F32::kLanes < count; ++v)
            store_at(to, v, Combine{}(load_at<F32>(to, v), load_at<F32>(more, v)));
    }

    void pool_by_gather(std::byte* to, uint32_t count, Arranger& first_tap, GatherSource from, uint32_t taps,
                        uint32_t tap_bytes) {
        std::byte* later_tap = worker_.tile(launch_.taps).data;
        first_tap(to, from);
        for (uint32_t tap = 1; tap < taps; ++tap) {
            first_tap(later_tap, from.from(tap * tap_bytes));
            combine_into(to, later_tap, count);
        }
    }

    std::byte* pool_down(std::byte* in, uint32_t taps) {
        if (launch_.down == Launch::Down::kNothing) return in;
        std::byte* lines = worker_.tile(launch_.lines).data;
        const uint32_t pitch = launch_.x.span * sizeof(float);
        if (launch_.down == Launch::Down::kGather) {
            pool_by_gather(lines, lines_ * launch_.x.span, down_, {in, inputs() * sizeof(float)}, taps, pitch);
            return lines;
        }
        // A line's last vector spills into the next line, which is written after it.
        std::byte* line = lines;
        for (uint32_t plane = 0; plane < planes_; ++plane) {
            for (uint32_t row = 0; row < launch_.grid.tile[1]; ++row, line += pitch) {
                const std::byte* top = in + (plane * launch_.y.span + row * launch_.y.stride) * pitch;
                for (uint32_t at = 0; at < pitch; at += kVectorBytes) {
                    F32 result = load_unaligned<F32>(top + at);
                    for (uint32_t tap = 1; tap < taps; ++tap)
                        result = Combine{}(result, load_unaligned<F32>(top + tap * pitch + at));
                    store_unaligned(line + at, result);
                }
            }
        }
        return lines;
    }

    void pool_along(std::byte* to, std::byte* lines, uint32_t taps) {
        const uint32_t count = lines_ * launch_.x.span;
        switch (launch_.along) {
        case Launch::Along::kHalving: return halve(to, lines, count);
        case Launch::Along::kRuns: return pool_runs(to, lines, taps);
        case Launch::Along::kGather:
            return pool_by_gather(to, outputs_, along_, {lines, count * sizeof(float)}, taps, sizeof(float));
        }
    }

    // Windows of 2^n that tile the lines exactly: n passes, each of which combines neighbours.
    void halve(std::byte* to, std::byte* lines, uint32_t count) const {
        if (count == outputs_) return copy_vectors(to, lines, count * sizeof(float));
        while (count > outputs_) {
            count /= 2;
            std::byte* halved = count == outputs_ ? to : lines;
            for (uint32_t v = 0; v * F32::kLanes < count; ++v) {
                const auto [even, odd] = deinterleave(load_floats<float>(lines, v * kPairLanes));
                store_at(halved, v, Combine{}(even, odd));
            }
        }
    }

    // Wide windows, as in global pooling: whole vectors along each, then across the lanes.
    void pool_runs(std::byte* to, const std::byte* lines, uint32_t taps) const {
        const uint32_t last = (taps - 1) / F32::kLanes * kVectorBytes;
        const Mask tail = first_lanes<F32>(taps - last / sizeof(float));
        F32 results = zero<F32>();
        for (uint32_t line = 0, i = 0; line < lines_; ++line) {
            for (uint32_t column = 0; column < launch_.grid.tile[0]; ++column, ++i) {
                const std::byte* run = lines + (line * launch_.x.span + column * launch_.x.stride) * sizeof(float);
                F32 result = select(tail, load_unaligned<F32>(run + last), splat(Combine::kPadding));
                for (uint32_t at = 0; at < last; at += kVectorBytes)
                    result = Combine{}(result, load_unaligned<F32>(run + at));
                results =
                    select(first_lanes<F32>(i % F32::kLanes), results, reduce_groups<F32::kLanes>(result, Combine{}));
                store_at(to, i / F32::kLanes, results);
            }
        }
    }

    void finish(std::byte* out, const Step<4>& step) {
        const auto update = [&](auto formula) {
            for (uint32_t v = 0; v * F32::kLanes < outputs_; ++v) store_at(out, v, formula(load_at<F32>(out, v), v));
        };
        switch (launch_.result) {
        // As in ggml, a window that is all padding gives the lowest finite value.
        case Launch::Result::kMax:
            return update([](F32 x, uint32_t) { return max(x, splat(std::numeric_limits<float>::lowest())); });
        case Launch::Result::kMean: return update([&](F32 x, uint32_t) { return x * launch_.inverse_area; });
        case Launch::Result::kMeanInside:
            const std::byte* starts = columns_.table();
            const I32 origin = splat(static_cast<int32_t>(step.box.origin[0] * launch_.x.stride) - launch_.x.padding);
            const I32 taps = splat(static_cast<int32_t>(launch_.x.taps));
            const I32 width = splat(static_cast<int32_t>(launch_.in.extent[0]));
            return update([&](F32 x, uint32_t v) {
                const I32 start = origin + load_at<I32>(starts, v);
                return x * reciprocal(to_float(max(min(start + taps, width) - max(start, zero<I32>()), splat(1))));
            });
        }
    }

    Worker& worker_;
    const Launch& launch_;
    uint32_t planes_, lines_, outputs_;  // in a full tile
    Arranger down_, along_, columns_;
};

}  // namespace

void run(Worker& worker, const Launch& launch) {
    if (launch.result == Launch::Result::kMax) return Pool<Largest>(worker, launch).run();
    Pool<Total>(worker, launch).run();
}

}  // namespace basalt::kernels
