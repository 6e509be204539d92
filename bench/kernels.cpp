// What single ops cost on the simulator, by its exact counters. GGML_HEXAGON_SIM picks the chip.
// An argument keeps only the cases whose names contain it.
#include <fmt/core.h>

#include "support/graph.h"
#include "support/npu.h"

namespace {

using namespace basalt::test;

struct Case {
    std::string name;
    const char* unit;
    int64_t units;
    Graph::Build build;
};

Case matvec(ggml_type type, int64_t columns, int64_t rows) {
    return {fmt::format("MUL_MAT {} {}x{}", ggml_type_name(type), columns, rows), "32x32 tile", columns * rows / 1024,
            [=](Graph& g) {
                ggml_tensor* weights = g.random(type, {columns, rows});
                return ggml_mul_mat(g, weights, g.random(GGML_TYPE_F32, {columns}));
            }};
}

Case floats(const char* name, Shape shape, const std::function<ggml_tensor*(Graph&, ggml_tensor*)>& op) {
    return {fmt::format("{} {}x{}", name, shape[0], shape[1] * shape[2] * shape[3]), "32 floats",
            shape[0] * shape[1] * shape[2] * shape[3] / 32,
            [=](Graph& g) { return op(g, g.random(GGML_TYPE_F32, shape)); }};
}

Case pool(const char* name, Shape shape, int taps, int stride, float padding) {
    return floats(name, shape, [=](Graph& g, ggml_tensor* x) {
        return ggml_pool_2d(g, x, GGML_OP_POOL_AVG, taps, taps, stride, stride, padding, padding);
    });
}

Case attention(int64_t head_size, int64_t heads, int64_t cache_heads, int64_t keys) {
    return {fmt::format("FLASH_ATTN_EXT {}x{}:{}, {} keys", head_size, heads, cache_heads, keys), "key", heads * keys,
            [=](Graph& g) {
                ggml_tensor* q = g.random(GGML_TYPE_F32, {head_size, 1, heads});
                ggml_tensor* k = g.random(GGML_TYPE_F16, {head_size, keys, cache_heads});
                ggml_tensor* v = g.random(GGML_TYPE_F16, {head_size, keys, cache_heads});
                return ggml_flash_attn_ext(g, q, k, v, g.random(GGML_TYPE_F16, {keys}), 0.1F, 0, 0);
            }};
}

std::vector<Case> cases() {
    const auto with = [](auto op, Shape second) {
        return [=](Graph& g, ggml_tensor* x) { return op(g, x, g.random(GGML_TYPE_F32, second)); };
    };
    return {
        matvec(GGML_TYPE_Q4_0, 4096, 4096),
        matvec(GGML_TYPE_Q4_0, 2048, 8192),
        matvec(GGML_TYPE_Q4_0, 2048, 2048),
        matvec(GGML_TYPE_Q4_0, 576, 1536),
        matvec(GGML_TYPE_Q8_0, 4096, 4096),
        matvec(GGML_TYPE_F16, 4096, 4096),
        attention(128, 32, 8, 4096),
        floats("ADD", {4096, 64}, with(ggml_add, {4096, 64})),
        floats("ADD", {4096, 512}, with(ggml_add, {4096, 512})),
        floats("MUL by a row", {4096, 512}, with(ggml_mul, {4096})),
        floats("SWIGLU", {4096, 512}, with(ggml_swiglu_split, {4096, 512})),
        floats("RMS_NORM", {4096, 512}, [](Graph& g, ggml_tensor* x) { return ggml_rms_norm(g, x, 1e-5F); }),
        floats("SOFT_MAX", {4096, 512}, [](Graph& g, ggml_tensor* x) { return ggml_soft_max(g, x); }),
        floats("DIV", {4096, 64}, with(ggml_div, {4096, 64})),
        floats("ADD of short rows", {3, 87382}, with(ggml_add, {3})),
        floats("ADD per channel", {30, 17, 6, 96}, with(ggml_add, {1, 1, 1, 96})),
        floats("ADD of a long row", {65536, 4}, with(ggml_add, {65536})),
        floats("ADD of a half", {512, 256, 2}, with(ggml_add, {512, 256})),
        floats("MUL gapped", {64, 12, 261, 2}, with(ggml_mul, {64, 1, 261})),
        floats("ADD transposed", {512, 512},
               [](Graph& g, ggml_tensor* x) {
                   return ggml_add(g, x, ggml_transpose(g, g.random(GGML_TYPE_F32, {512, 512})));
               }),
        floats("ADD_ID", {2880, 4, 32},
               [](Graph& g, ggml_tensor* x) {
                   ggml_tensor* table = g.random(GGML_TYPE_F32, {2880, 32});
                   return ggml_add_id(g, x, table, g.indices(GGML_TYPE_I32, {4, 32}, 32));
               }),
        floats("REPEAT twice", {512, 512},
               [](Graph& g, ggml_tensor* x) { return ggml_repeat_4d(g, x, 512, 512, 2, 1); }),
        floats("CONT transposed", {330, 128, 32},
               [](Graph& g, ggml_tensor* x) { return ggml_cont(g, ggml_transpose(g, x)); }),
        floats("CPY to F16", {4096, 64}, [](Graph& g, ggml_tensor* x) { return ggml_cast(g, x, GGML_TYPE_F16); }),
        floats("CONCAT on dimension 0", {64, 4096},
               [](Graph& g, ggml_tensor* x) { return ggml_concat(g, x, g.random(GGML_TYPE_F32, {3, 4096}), 0); }),
        floats("PAD", {510, 510}, [](Graph& g, ggml_tensor* x) { return ggml_pad_ext(g, x, 1, 1, 1, 1, 0, 0, 0, 0); }),
        floats("PAD circular", {512, 512},
               [](Graph& g, ggml_tensor* x) { return ggml_pad_circular(g, x, 128, 128, 0, 0); }),
        floats("ROLL", {512, 512}, [](Graph& g, ggml_tensor* x) { return ggml_roll(g, x, 7, -100, 0, 0); }),
        floats("SET of a half", {512, 512},
               [](Graph& g, ggml_tensor* x) {
                   return ggml_set_2d(g, x, g.random(GGML_TYPE_F32, {512, 256}), x->nb[1], 0);
               }),
        pool("POOL_2D 2/2", {128, 128, 16}, 2, 2, 0),
        pool("POOL_2D 3/2 padded", {112, 112, 64}, 3, 2, 1),
        pool("POOL_2D 3/1 padded", {7, 7, 6000}, 3, 1, 1),
        pool("POOL_2D 3/1 padded", {2048, 512}, 3, 1, 1),
        pool("POOL_2D 7/1 padded", {512, 512}, 7, 1, 3),
        pool("POOL_2D 31/1 padded", {512, 512}, 31, 1, 15),
        pool("POOL_2D global", {56, 56, 256}, 56, 56, 0),
        floats("POOL_1D 5/1", {1500, 384},
               [](Graph& g, ggml_tensor* x) { return ggml_pool_1d(g, x, GGML_OP_POOL_AVG, 5, 1, 2); }),
        floats("SSM_CONV", {515, 1536}, with(ggml_ssm_conv, {4, 1536})),
    };
}

// Each operand read once and the result written once.
double bytes_needed(const ggml_tensor& node) {
    // What SET's patch replaces need not be read.
    double bytes = node.op == GGML_OP_SET ? -static_cast<double>(ggml_nbytes(node.src[1])) : 0;
    for (uint32_t i = 0; i <= basalt::plan::kResult; ++i) {
        if (node.op == GGML_OP_CPY && i == 1) continue;  // its result again
        if (const ggml_tensor* t = basalt::plan::operand(node, i))
            bytes += static_cast<double>(ggml_row_size(t->type, ggml_nelements(t)));
    }
    return bytes;
}

}  // namespace

int main(int argc, char** argv) {
    fmt::print("{}\n{:44} {:>8} {:>8}  {:11} {:>11} {:>18}\n", npu().description, "", "working", "waiting",
               "packets per", "DMA/needed", "scalar VTCM loads");
    for (const Case& c : cases()) {
        if (argc > 1 && c.name.find(argv[1]) == std::string::npos) continue;
        Graph graph(&npu().handle, c.build);
        std::map<std::string, double> spent{
            {"packets", 0}, {"wait_packets", 0}, {"dma_bytes", 0}, {"vtcm_scalar_loads", 0}};
        for (auto& [name, value] : spent) value -= static_cast<double>(simulator_counter(name.c_str()));
        if (graph.compute() != GGML_STATUS_SUCCESS || npu().npu.counters().cpu_fallbacks != 0) return 1;
        for (auto& [name, value] : spent) value += static_cast<double>(simulator_counter(name.c_str()));

        const auto units = static_cast<double>(c.units);
        fmt::print("{:44} {:8.2f} {:8.2f}  {:11} {:11.3f} {:18}\n", c.name, spent["packets"] / units,
                   spent["wait_packets"] / units, c.unit, spent["dma_bytes"] / bytes_needed(*graph.result()),
                   spent["vtcm_scalar_loads"]);
    }
}
