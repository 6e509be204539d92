// The copy that the map engine cannot describe: both sides strided, with rows of unrelated lengths.
#include "dsp/kernels/convert.h"

namespace basalt::kernels {
namespace {

struct Reshape {
    Worker& worker;
    const wire::ReshapeLaunch& launch;

    [[nodiscard]] std::byte* input(const Step<1>& step) const { return worker.tile(launch.in_slots, step.slot).data; }
    [[nodiscard]] std::byte* output(const Step<1>& step) const { return worker.tile(launch.out_slots, step.slot).data; }

    void load(const Step<1>& step) const {
        worker.load_run(input(step), launch.in, step.box.origin[0], step.box.size[0]);
    }

    void compute(const Step<1>& step) const {
        const uint32_t count = step.box.size[0];
        if (launch.in_type == launch.out_type) {
            return copy_vectors(output(step), input(step), count * launch.in.element_bytes);
        }
        convert(output(step), launch.out_type, input(step), launch.in_type, count);
    }

    void store(const Step<1>& step) const {
        worker.store_run(launch.out, step.box.origin[0], step.box.size[0], output(step));
    }
};

}  // namespace

void run(Worker& worker, const wire::ReshapeLaunch& launch) {
    run_pipeline(worker, launch.grid, 1, Reshape{worker, launch});
}

}  // namespace basalt::kernels
