#include "plan/ops.h"
#include "plan/repack.h"
#include "plan/tiling.h"

namespace basalt::plan {
namespace {

// Two steps' indices share the scratch.
constexpr uint32_t kMaxIndices = wire::kScratchBytes / 2 / sizeof(int64_t);

// `list` has the list's type, and the shape in which it is read or written.
template <class Launch>
void add_indexed(const Job& job, uint32_t table_operand, uint32_t list_operand, const ggml_tensor& list,
                 const ggml_tensor* indices) {
    const ggml_tensor& table = *operand(job.node, table_operand);
    Launch launch{};
    launch.table = view_of(&table);
    launch.list = view_of(&list);
    launch.indices = view_of(indices);
    launch.block_values = ggml_blck_size(table.type);
    launch.table_type = wire_type(table.type);
    launch.list_type = wire_type(list.type);
    launch.packed_rows = job.repacked ? panel_rows(table) : 0;

    // For each of the table's elements, which may be blocks.
    const uint32_t table_bytes = job.repacked ? panel_lane_bytes(launch.table_type) : launch.table.element_bytes;
    const uint32_t list_bytes = launch.list.element_bytes * launch.block_values;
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
    const ggml_type type = job.source(0).type;
    type_if(wire_type(type) != wire::Type::kOpaque, job.source(0), "table");
    type_among(job.source(1), {GGML_TYPE_I32}, "indices");
    type_among(job.node, {type == GGML_TYPE_I32 ? GGML_TYPE_I32 : GGML_TYPE_F32}, "result");
    add_indexed<wire::GetRowsLaunch>(job, 0, kResult, job.node, job.node.src[1]);
}

void plan_dequantise(const Job& job) {
    const ggml_tensor& in = job.source(0);
    type_if(wire_type(in.type) != wire::Type::kOpaque, in, "input");
    type_among(job.node, {GGML_TYPE_F32}, "result");
    ggml_tensor list = job.node;
    if (!ggml_are_same_shape(&list, &in)) {
        require(ggml_is_contiguous(&list), "dequantising can reshape only into a contiguous result");
        std::ranges::copy(in.ne, list.ne);
        for (size_t d = 1; d < 4; ++d) list.nb[d] = list.nb[d - 1] * list.ne[d - 1];
    }
    add_indexed<wire::GetRowsLaunch>(job, 0, kResult, list, nullptr);
}

void plan_set_rows(const Job& job) {
    type_among(job.node, {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_BF16, GGML_TYPE_F8_E4M3}, "table");
    type_among(job.source(0), {GGML_TYPE_F32, GGML_TYPE_F16}, "rows");
    type_among(job.source(1), {GGML_TYPE_I32, GGML_TYPE_I64}, "indices");
    add_indexed<wire::SetRowsLaunch>(job, kResult, 0, job.source(0), job.node.src[1]);
}

void plan_add_id(const Job& job) {
    type_among(job.source(0), {GGML_TYPE_F32}, "input");
    type_among(job.source(1), {GGML_TYPE_F32}, "table");
    wire::AddIdLaunch launch{};
    launch.out = view_of(&job.node);
    launch.in = view_of(&job.source(0));
    launch.table = view_of(&job.source(1));
    launch.indices = view_of(&job.source(2));
    // Every batch has the same indices.
    launch.indices.extent[2] = 1;
    const auto [columns, rows, planes, batches] = launch.out.extent;
    const uint32_t table_rows = launch.table.extent[1];
    constexpr uint32_t kLanes = wire::kVectorBytes / sizeof(float);

    fit_vtcm(
        job.resources, preferred_tile_bytes(job.resources, ggml_nelements(&job.node) * sizeof(float)),
        [&](uint32_t tile_bytes, VtcmLayout& layout) {
            const uint32_t elements = tile_bytes / sizeof(float);
            launch.whole_table = table_rows < ggml_nrows(&job.node) && table_rows <= elements / kLanes;
            // Threads that have columns of their own fetch no part of the table twice.
            const uint32_t share = std::max(round_up(divide_up(columns, job.resources.threads), kLanes), 4 * kLanes);
            const uint32_t most_columns = launch.whole_table ? std::min(elements / table_rows, share) : elements;
            const uint32_t lanes = round_up(even_tile(columns, multiple_within(most_columns, kLanes)), kLanes);
            const uint32_t most_rows = std::min(elements / lanes, kMaxIndices);
            launch.grid = make_grid<4>({rows, planes, batches, columns}, {most_rows, most_rows / rows, 1, lanes});

            const uint32_t box_rows = launch.grid.tile[0] * launch.grid.tile[1];
            launch.out_slots = layout.two_slots(box_rows, lanes * sizeof(float));
            launch.in_slots = layout.two_slots(box_rows, lanes * sizeof(float));
            launch.table_slots = layout.two_slots(launch.whole_table ? table_rows : box_rows, lanes * sizeof(float));
            launch.index_slots = layout.two_slots(box_rows, sizeof(int32_t));
        });
    job.plan.add(launch, {{launch.out.address, kResult},
                          {launch.in.address, 0},
                          {launch.table.address, 1},
                          {launch.indices.address, 2}});
}

}  // namespace basalt::plan
