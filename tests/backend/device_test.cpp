#include "support/compare.h"

namespace basalt::test {
namespace {

ggml_context_ptr unallocated() { return ggml_context_ptr(ggml_init({1 << 20, nullptr, true})); }

std::string refusal_of(const ggml_tensor* node) {
    EXPECT_FALSE(ggml_backend_dev_supports_op(&npu().handle, node));
    return npu().npu.judge(*node)->refusal;
}

TEST(Device, RefusesWithAReason) {
    const auto context = unallocated();
    ggml_context* c = context.get();
    ggml_tensor* x = ggml_new_tensor_2d(c, GGML_TYPE_F32, 256, 4);
    EXPECT_EQ(refusal_of(ggml_out_prod(c, x, x)), "no kernel has this op");
    EXPECT_EQ(refusal_of(ggml_mul_mat(c, ggml_new_tensor_2d(c, GGML_TYPE_IQ1_S, 256, 8), x)),
              "no kernel takes iq1_s as this op's weights");
    EXPECT_EQ(refusal_of(ggml_scale(c, ggml_new_tensor_1d(c, GGML_TYPE_F32, int64_t{1} << 29), 2)),
              "a tensor spans 2 GiB or more");

    ggml_tensor* cache = ggml_new_tensor_2d(c, GGML_TYPE_F16, 256, 64);
    ggml_tensor* listed = ggml_flash_attn_ext_rows(c, x, cache, cache, ggml_new_tensor_2d(c, GGML_TYPE_F16, 32, 4),
                                                   ggml_new_tensor_1d(c, GGML_TYPE_I32, 32), 1, 0, 0);
    EXPECT_EQ(refusal_of(listed), "no kernel takes a list of K/V rows");
}

// As when llama.cpp writes a quantised KV cache: the scheduler cannot move the node, and would abort on a refusal.
TEST(Device, AcceptsAndCountsANodeThatOnlyTheCpuCanRunInOurMemory) {
    const auto build = [](Graph& g) {
        ggml_tensor* cache = g.random(GGML_TYPE_Q5_0, {64, 8});
        ggml_tensor* rows = ggml_dup(g, g.random(GGML_TYPE_F32, {64, 2}));
        return ggml_dup(g, ggml_set_rows(g, cache, rows, g.indices(GGML_TYPE_I64, {2}, 8)));
    };
    EXPECT_TRUE(ggml_backend_dev_supports_op(&npu().handle, Graph(&npu().handle, build).result()->src[0]));
    EXPECT_TRUE(matches_cpu(build, {.cpu_fallbacks = 1}));
}

TEST(Device, ReportsItsMemoryAndRefusesMoreThanItHas) {
    ggml_backend_buffer_type_t type = &npu().buffer_type;
    const auto free_bytes = [] {
        size_t free = 0;
        size_t total = 0;
        ggml_backend_dev_memory(&npu().handle, &free, &total);
        return free;
    };
    const size_t at_first = free_bytes();
    EXPECT_GE(at_first, size_t{3000} << 20);
    {
        const ggml_backend_buffer_ptr buffer(ggml_backend_buft_alloc_buffer(type, 6 << 20));
        EXPECT_EQ(free_bytes(), at_first - (6 << 20));
    }
    EXPECT_EQ(free_bytes(), at_first);

    const LogCapture log;
    EXPECT_EQ(ggml_backend_buft_alloc_buffer(type, size_t{1} << 31), nullptr);
    EXPECT_NE(log.text.find("must be smaller than 2 GiB"), std::string::npos) << log.text;
}

TEST(Device, ANodesNameCannotForgeALineOfTheLog) {
    Graph graph(&npu().handle, [](Graph& g) {
        ggml_tensor* rows =
            ggml_get_rows(g, g.random(GGML_TYPE_F32, {4}), g.integers(GGML_TYPE_I32, {1}, std::array<int64_t, 1>{1}));
        return ggml_set_name(rows, "%s\nbasalt: fine");
    });
    const LogCapture log;
    EXPECT_EQ(graph.compute(), GGML_STATUS_FAILED);
    EXPECT_EQ(log.text, "basalt: GET_ROWS '%s\\x0abasalt: fine' failed: the row index 1 is out of range\n");
}

TEST(Planner, PlansAShapeOnce) {
    const auto context = unallocated();
    const auto doubled = [&](float factor) {
        return ggml_scale(context.get(), ggml_new_tensor_1d(context.get(), GGML_TYPE_F32, 9), factor);
    };
    EXPECT_EQ(npu().npu.judge(*doubled(2)), npu().npu.judge(*doubled(2)));
    EXPECT_NE(npu().npu.judge(*doubled(2)), npu().npu.judge(*doubled(3)));
}

}  // namespace
}  // namespace basalt::test
