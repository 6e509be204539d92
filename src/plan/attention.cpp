#include "plan/ops.h"
#include "plan/tiling.h"

namespace basalt::plan {
namespace {

enum Source : uint32_t { kQueries, kKeys, kValues, kMask, kSinks, kKeyRows };

// With this many query rows to a box, multiplying takes far longer than fetching K and V.
constexpr uint32_t kMaxQueryRows = 32;
constexpr uint32_t kKeyTileBytes = 64 * 1024;

void check(const Job& job) {
    require(job.node.src[kKeyRows] == nullptr, "no kernel takes a list of K/V rows");
    type_among(job.source(kQueries), {GGML_TYPE_F32}, "queries");
    type_among(job.source(kKeys), {GGML_TYPE_F16}, "keys");
    type_among(job.source(kValues), {GGML_TYPE_F16}, "values");
    if (job.node.src[kMask] != nullptr) type_among(job.source(kMask), {GGML_TYPE_F16}, "mask");
    if (job.node.src[kSinks] != nullptr) type_among(job.source(kSinks), {GGML_TYPE_F32}, "sinks");
    const auto& queries = job.source(kQueries).ne;
    const auto& keys = job.source(kKeys).ne;
    require(std::equal(keys + 1, keys + 4, job.source(kValues).ne + 1), "keys and values differ in their heads");
    require(queries[2] % keys[2] == 0 && queries[3] % keys[3] == 0, "the query heads do not divide among the keys");
}

}  // namespace

void plan_attention(const Job& job) {
    check(job);
    wire::AttentionLaunch launch{};
    launch.out = view_of(&job.node);
    launch.queries = view_of(&job.source(kQueries));
    std::swap(launch.queries.extent[1], launch.queries.extent[2]);
    std::swap(launch.queries.stride[1], launch.queries.stride[2]);
    launch.keys = view_of(&job.source(kKeys));
    launch.values = view_of(&job.source(kValues));
    launch.mask = view_of(job.node.src[kMask]);
    // A row for each head, so that each sink starts a vector.
    launch.sinks = view_of(job.node.src[kSinks]);
    std::swap(launch.sinks.extent[0], launch.sinks.extent[1]);
    launch.sinks.stride[1] = launch.sinks.stride[0];

    const auto [key_length, heads, tokens, sequences] = launch.queries.extent;
    const auto [value_length, keys, cache_heads, caches] = launch.values.extent;
    launch.sequences_per_cache = sequences / caches;
    launch.soft_cap = job.real(2);
    launch.scale = launch.soft_cap == 0 ? job.real(0) : job.real(0) / launch.soft_cap;
    launch.alibi = alibi_for(job.real(1), heads);

    const uint64_t key_pitch = padded_bytes(key_length, sizeof(ggml_fp16_t));
    const uint64_t value_pitch = padded_bytes(value_length, sizeof(ggml_fp16_t));
    const uint64_t pitch = std::max(key_pitch, value_pitch);
    fit_vtcm(job.resources, kKeyTileBytes, [&](uint32_t tile_bytes, VtcmLayout& layout) {
        launch.piece_keys =
            std::min(multiple_within(tile_bytes / pitch, wire::kAttentionKeys), round_up(keys, wire::kAttentionKeys));
        launch.pieces = divide_up(keys, launch.piece_keys);

        const uint32_t group = heads / cache_heads;
        const uint32_t most_rows = std::clamp<uint32_t>(tile_bytes / (2 * pitch), 1, kMaxQueryRows);
        // The heads in a box share a mask.
        const uint32_t box_heads = launch.mask.extent[2] > 1 ? 1 : std::min(group, most_rows);
        const uint64_t tokens_per_thread = uint64_t{tokens} * cache_heads * sequences / job.resources.threads;
        const auto box_tokens = static_cast<uint32_t>(std::min<uint64_t>(most_rows / box_heads, tokens_per_thread));
        launch.grid = make_grid<4>({group, tokens, cache_heads, sequences}, {box_heads, box_tokens, 1, 1});

        const uint32_t rows = launch.grid.tile[0] * launch.grid.tile[1];
        launch.query_slots = layout.two_slots(rows, 2 * key_pitch);
        launch.half_queries = layout.one_slot(rows, key_pitch);
        launch.key_slots = layout.two_slots(launch.piece_keys, key_pitch);
        launch.value_slots = layout.two_slots(launch.piece_keys, value_pitch);
        launch.mask_slots = layout.two_slots(launch.grid.tile[1], launch.piece_keys * sizeof(ggml_fp16_t));
        launch.sink_slots = layout.two_slots(box_heads, wire::kVectorBytes);
        launch.states = layout.one_slot(rows, wire::kSoftmaxStateBytes + 2 * value_pitch);
        launch.out_slots = layout.two_slots(rows, 2 * value_pitch);
    });
    job.plan.add(launch, {{launch.out.address, kResult},
                          {launch.queries.address, kQueries},
                          {launch.keys.address, kKeys},
                          {launch.values.address, kValues},
                          {launch.mask.address, kMask},
                          {launch.sinks.address, kSinks}});
}

}  // namespace basalt::plan
