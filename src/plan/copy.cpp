#include "plan/map.h"
#include "plan/ops.h"
#include "plan/tiling.h"

namespace basalt::plan {
namespace {

void add_reshape(const Job& job, const Part& out, const Part& in) {
    const uint32_t elements = ggml_nelements(&job.node) / ggml_blck_size(job.node.type);
    const uint32_t widest = std::max(out.view.element_bytes, in.view.element_bytes);
    wire::ReshapeLaunch launch{};
    launch.out = out.view;
    launch.in = in.view;
    launch.out_type = out.type;
    launch.in_type = in.type;
    fit_vtcm(job.resources, preferred_tile_bytes(job.resources, uint64_t{elements} * widest),
             [&](uint32_t tile_bytes, VtcmLayout& layout) {
                 launch.grid = make_grid<1>({elements}, {tile_bytes / widest});
                 launch.out_slots = layout.two_slots(1, padded_bytes(launch.grid.tile[0], out.view.element_bytes));
                 launch.in_slots = layout.two_slots(1, padded_bytes(launch.grid.tile[0], in.view.element_bytes));
             });
    job.plan.add(launch, {{launch.out.address, out.operand}, {launch.in.address, in.operand}});
}

}  // namespace

void plan_copy(const Job& job) {
    if (job.node.type != job.source(0).type) {
        type_among(job.source(0), {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_I32}, "input");
        type_among(job.node, {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_I32}, "result");
    }
    const Part out(job, kResult);
    const Part in(job, 0);
    if (auto axes = reshaping_axes(out, in)) {
        add_map(job, {.op = wire::MapOp::kCopy, .out = out, .in = {in}}, std::move(*axes));
    } else {
        add_reshape(job, out, in);
    }
}

}  // namespace basalt::plan
