#include "dsp/kernels/rows.h"

namespace basalt::kernels {
namespace {

struct RmsNorm {
    using State = F32;  // sums of squares, by lane

    const wire::RmsNormLaunch& launch;

    static void load(const Box<4>&, uint32_t) {}
    static State start(const Step<4>&) { return zero<F32>(); }

    static State reduce(State squares, const Step<4>&, const Row& row) {
        const uint32_t last = row.vectors() - 1;
        const F32 tail = keep(row.lanes_of(last), load_at<F32>(row.in, last));
        Qf32 sum = tail * tail + squares;
        for (uint32_t v = 0; v < last; ++v) {
            const F32 x = load_at<F32>(row.in, v);
            sum += x * x;
        }
        return sum;
    }

    void finish(State squares, const Row& row) const {
        const F32 mean = sum_of_lanes(squares) * launch.inverse_columns + launch.epsilon;
        scale_row(row.out, row.in, row.vectors(), reciprocal_sqrt(max(mean, splat(0x1p-126F))));
    }
};

}  // namespace

void run(Worker& worker, const wire::RmsNormLaunch& launch) { Rows(worker, launch.rows, RmsNorm{launch}).run(); }

}  // namespace basalt::kernels
