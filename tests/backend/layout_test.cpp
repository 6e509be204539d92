// A weight's layout is the backend's secret: whatever a program does, it sees ggml's bytes and right results.
#include <cstring>

#include "support/compare.h"

namespace basalt::test {
namespace {

constexpr int64_t kColumns = 96;
constexpr int64_t kRows = 150;

class Layout : public testing::TestWithParam<ggml_type> {
protected:
    static ggml_tensor* weights(Graph& g) { return ggml_set_name(g.random(GetParam(), {kColumns, kRows}), "weights"); }
    static ggml_tensor* times(Graph& g, ggml_tensor* w) {
        return ggml_mul_mat(g, w, g.random(GGML_TYPE_F32, {w->ne[0], 2}));
    }
    static ggml_tensor* matmul(Graph& g) { return times(g, weights(g)); }

    // Computes both, expecting the NPU to use the repacked kernel.
    static void expect_repacked_and_right(Graph& actual, Graph& reference) {
        const Bytes before = actual.read_results();
        npu().npu.counters() = {};
        ASSERT_EQ(actual.compute(), GGML_STATUS_SUCCESS);
        ASSERT_EQ(reference.compute(), GGML_STATUS_SUCCESS);
        EXPECT_EQ(npu().npu.counters().repacked_matmuls, 1);
        EXPECT_TRUE(same_results(actual, reference, before, kDefault));
    }
};

TEST_P(Layout, WeightsMarkedEarlyOrNeverAreRepacked) {
    for (const bool marked : {true, false}) {
        EXPECT_TRUE(matches_cpu(matmul, {.tolerance = kDefault, .repacked_matmuls = 1, .inputs_are_weights = marked}));
    }
}

TEST_P(Layout, WeightsMarkedLateAreRepackedOnce) {
    Graph actual(&npu().handle, matmul);
    Graph reference(cpu(), matmul);
    ggml_backend_buffer_set_usage(ggml_get_tensor(actual, "weights")->buffer, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    expect_repacked_and_right(actual, reference);
    expect_repacked_and_right(actual, reference);
}

TEST_P(Layout, AnyRangeReadsBackAsItWasWritten) {
    Graph graph(&npu().handle, matmul);
    const ggml_tensor* tensor = ggml_get_tensor(graph, "weights");
    const Bytes original = Graph::read(tensor);
    ASSERT_EQ(graph.compute(), GGML_STATUS_SUCCESS);
    ASSERT_NE(std::memcmp(tensor->data, original.data(), original.size()), 0) << "the memory itself must have changed";

    for (size_t offset = 0; offset < original.size(); offset += 997) {
        for (const size_t length : {size_t{1}, size_t{4000}, original.size()}) {
            Bytes part(std::min(length, original.size() - offset));
            ggml_backend_tensor_get(tensor, part.data(), offset, part.size());
            ASSERT_EQ(std::memcmp(part.data(), &original[offset], part.size()), 0) << offset << '+' << part.size();
        }
    }
}

TEST_P(Layout, PartialAndWholeWritesAfterRepackingTakeEffect) {
    Graph actual(&npu().handle, matmul);
    Graph reference(cpu(), matmul);
    expect_repacked_and_right(actual, reference);
    const Bytes original = Graph::read(ggml_get_tensor(reference, "weights"));
    const size_t row = original.size() / kRows;

    for (Graph* graph : {&actual, &reference})
        ggml_backend_tensor_set(ggml_get_tensor(*graph, "weights"), original.data(), 60 * row, 10 * row);
    expect_repacked_and_right(actual, reference);
    for (Graph* graph : {&actual, &reference})
        ggml_backend_tensor_memset(ggml_get_tensor(*graph, "weights"), 0, 3 * row, row);
    expect_repacked_and_right(actual, reference);
    for (Graph* graph : {&actual, &reference})
        ggml_backend_tensor_set(ggml_get_tensor(*graph, "weights"), original.data(), 0, original.size());
    expect_repacked_and_right(actual, reference);
}

TEST_P(Layout, ATiedEmbeddingIsReadInPanels) {
    const auto build = [](Graph& g) {
        ggml_tensor* w = weights(g);
        return ggml_mul_mat(g, w, ggml_get_rows(g, w, g.indices(GGML_TYPE_I32, {kRows}, kRows)));
    };
    // Dequantised values fall on ties when they are quantised again.
    EXPECT_TRUE(matches_cpu(build, {.tolerance = kProducts, .repacked_matmuls = 1}));
}

TEST_P(Layout, OtherUsesInTheSameGraphKeepThePlainLayout) {
    const std::vector<std::function<ggml_tensor*(Graph&, ggml_tensor*)>> uses{
        [](Graph& g, ggml_tensor* w) { return ggml_dup(g, w); },
        [](Graph& g, ggml_tensor* w) { return times(g, ggml_view_2d(g, w, kColumns, 64, w->nb[1], 10 * w->nb[1])); },
        [](Graph& g, ggml_tensor* w) { return times(g, ggml_reshape_2d(g, w, 2 * kColumns, kRows / 2)); },
    };
    for (const auto& use : uses) {
        const auto build = [&](Graph& g) {
            ggml_tensor* w = weights(g);
            ggml_build_forward_expand(g.graph(), times(g, w));
            return use(g, w);
        };
        EXPECT_TRUE(matches_cpu(build, {.tolerance = kDefault, .repacked_matmuls = 0}));
    }
}

TEST_P(Layout, ALaterGraphRestoresItForTheCpu) {
    const auto build = [](Graph& g) {
        ggml_tensor* w = weights(g);
        ggml_build_forward_expand(g.graph(), times(g, w));
        return ggml_cast(g, w, GGML_TYPE_F32);
    };
    const Machine machine{.cpu_ops = "CPY"};
    Graph actual(&npu(machine).handle, build);
    Graph reference(cpu(), build);
    const Bytes before = actual.read_results();

    actual.result()->flags &= ~GGML_TENSOR_FLAG_COMPUTE;
    npu(machine).npu.counters() = {};
    ASSERT_EQ(actual.compute(), GGML_STATUS_SUCCESS);
    actual.result()->flags |= GGML_TENSOR_FLAG_COMPUTE;
    ASSERT_EQ(actual.compute(), GGML_STATUS_SUCCESS);
    EXPECT_EQ(npu(machine).npu.counters().repacked_matmuls, 1);
    EXPECT_EQ(npu(machine).npu.counters().cpu_fallbacks, 1);
    ASSERT_EQ(reference.compute(), GGML_STATUS_SUCCESS);
    EXPECT_TRUE(same_results(actual, reference, before, kDefault));
}

INSTANTIATE_TEST_SUITE_P(Quantised, Layout, testing::Values(GGML_TYPE_Q4_0, GGML_TYPE_Q8_0),
                         [](const auto& type) { return ggml_type_name(type.param); });

}  // namespace
}  // namespace basalt::test
