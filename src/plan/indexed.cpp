#include "plan/ops.h"
#include "plan/repack.h"
#include "plan/tiling.h"

namespace basalt::plan {
namespace {

// Two steps' indices share the scratch.
constexpr uint32_t kMaxIndices = wire::kScratchBytes / 2 / sizeof(int64_t);

template <class Launch>
void add_indexed(const Job& job, uint32_t table_operand, uint32_t list_operand) {
    const ggml_tensor& table = *operand(job.node, table_operand);
    const ggml_tensor& list = *operand(job.node, list_operand);
    Launch launch{};
    launch.table = view_of(&table);
    launch.list = view_of(&list);
    launch.indices = view_of(&job.source(1));
    launch.table_type = wire_type(table.type);
    launch.list_type = wire_type(list.type);
    launch.packed_rows = job.repacked ? panel_rows(table) : 0;

    // For each of the table's elements, which may be blocks.
    const uint32_t table_bytes = job.repacked ? panel_lane_bytes(launch.table_type) : launch.table.element_bytes;
    const uint32_t list_bytes = launch.list.element_bytes * ggml_blck_size(table.type);
    const uint32_t widest = std::max(table_bytes, list_bytes);
    wire::Dims<4> extent = launch.list.extent;
    extent[0] = launch.table.extent[0];

    fit_vtcm(job.resources, preferred_tile_bytes(job.resources, ggml_nelements(&list) * sizeof(float)),
             [&](uint32_t tile_bytes, VtcmLayout& layout) {
                 const uint32_t elements = tile_bytes / widest;
                 launch.grid = make_grid<4>(extent, {elements, std::min(elements / extent[0], kMaxIndices), 1, 1});
                 const auto& tile = launch.grid.tile;
                 launch.table_slots = layout.two_slots(tile[1], tile[0] * table_bytes);
                 launch.list_slots = layout.two_slots(tile[1], tile[0] * list_bytes);
                 launch.index_slots = layout.two_slots(1, tile[1] * launch.indices.element_bytes);
             });
    job.plan.add(
        launch,
        {{launch.table.address, table_operand}, {launch.list.address, list_operand}, {launch.indices.address, 1}});
}

}  // namespace

void plan_get_rows(const Job& job) {
    type_among(job.source(0), {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_I32, GGML_TYPE_Q4_0, GGML_TYPE_Q8_0}, "table");
    type_among(job.source(1), {GGML_TYPE_I32}, "indices");
    type_among(job.node, {job.source(0).type == GGML_TYPE_I32 ? GGML_TYPE_I32 : GGML_TYPE_F32}, "result");
    add_indexed<wire::GetRowsLaunch>(job, 0, kResult);
}

void plan_set_rows(const Job& job) {
    type_among(job.node, {GGML_TYPE_F32, GGML_TYPE_F16}, "table");
    type_among(job.source(0), {GGML_TYPE_F32, GGML_TYPE_F16}, "rows");
    type_among(job.source(1), {GGML_TYPE_I32, GGML_TYPE_I64}, "indices");
    add_indexed<wire::SetRowsLaunch>(job, kResult, 0);
}

}  // namespace basalt::plan
