// ROLL and circular PAD. A tile of the input is fetched once, and stored wherever it lands.
#include "dsp/kernels/prelude.h"

namespace basalt::kernels {
namespace {

struct Wrap {
    Worker& worker;
    const wire::WrapLaunch& launch;

    void load(const Step<4>& step) const {
        // The slot may still be on its way out.
        worker.dma.fence();
        worker.load(worker.tile(launch.slots, step.slot), launch.in, step.box);
    }

    static void compute(const Step<4>&) {}

    void store(const Step<4>& step) const {
        store_copies<3>(step.box, step.box, worker.tile(launch.slots, step.slot).data);
    }

    // Along dimension D the tile lands once in each period, cut off at the ends of the output.
    template <int D>
    void store_copies(const Box<4>& tile, Box<4> target, std::byte* from) const {
        if constexpr (D < 0) {
            worker.store(launch.out, target, {from, launch.slots.pitch}, {tile.size[1], tile.size[2]});
        } else {
            uint32_t stride = D == 0 ? launch.in.element_bytes : launch.slots.pitch;
            for (int d = 1; d < D; ++d) stride *= tile.size[d];
            const int64_t period = launch.in.extent[D];
            const int64_t extent = launch.out.extent[D];
            for (int64_t at = int64_t{tile.origin[D]} + launch.shift[D] - period; at < extent; at += period) {
                const int64_t first = std::max<int64_t>(at, 0);
                const int64_t end = std::min(at + tile.size[D], extent);
                if (first >= end) continue;
                target.origin[D] = first;
                target.size[D] = end - first;
                store_copies<D - 1>(tile, target, from + static_cast<uint32_t>(first - at) * stride);
            }
        }
    }
};

}  // namespace

void run(Worker& worker, const wire::WrapLaunch& launch) { run_pipeline(worker, launch.grid, 1, Wrap{worker, launch}); }

}  // namespace basalt::kernels
