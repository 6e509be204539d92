#include "plan/map.h"
#include "plan/ops.h"

namespace basalt::plan {
namespace {

Part floats(const Job& job, uint32_t number) {
    type_among(*operand(job.node, number), {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_BF16, GGML_TYPE_F8_E4M3},
               number == kResult ? "result" : "input");
    return {job, number};
}

}  // namespace

void plan_binary(const Job& job) {
    using enum wire::MapOp;
    const ggml_op asked = job.node.op;
    const wire::MapOp op = asked == GGML_OP_ADD   ? kAdd
                           : asked == GGML_OP_SUB ? kSub
                           : asked == GGML_OP_MUL ? kMul
                                                  : kDiv;
    add_map(job, {.op = op, .out = floats(job, kResult), .in = {floats(job, 0), floats(job, 1)}});
}

void plan_scale(const Job& job) {
    add_map(job, {.op = wire::MapOp::kScale,
                  .out = floats(job, kResult),
                  .in = {floats(job, 0)},
                  .scale = job.real(0),
                  .bias = job.real(1)});
}

void plan_glu(const Job& job) {
    require(job.integer(0) == GGML_GLU_OP_SWIGLU, "no kernel has this gate function");
    const Part out = floats(job, kResult);
    const Part first = floats(job, 0);
    if (job.node.src[1] != nullptr) {
        return add_map(job, {.op = wire::MapOp::kSwiglu, .out = out, .in = {first, floats(job, 1)}});
    }

    // The gate and what it gates are the two halves of each row.
    const uint32_t half = out.view.extent[0];
    const uint32_t gate = job.integer(1) != 0 ? half : 0;
    add_map(job, {.op = wire::MapOp::kSwiglu,
                  .out = out,
                  .in = {first.slice(0, gate, half), first.slice(0, half - gate, half)}});
}

}  // namespace basalt::plan
