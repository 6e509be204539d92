// What the NPU cannot run goes to the CPU, with ggml's scheduler and without it.
#include <algorithm>

#include "support/compare.h"

namespace basalt::test {
namespace {

// A matmul on weights that the CPU then reads too, an op with no kernel, and a write to a cache.
ggml_tensor* mixed(Graph& g) {
    ggml_tensor* weights = g.random(GGML_TYPE_Q4_0, {64, 64});
    ggml_tensor* product = ggml_mul_mat(g, weights, g.random(GGML_TYPE_F32, {64, 2}));
    ggml_tensor* rows = ggml_get_rows(g, weights, g.indices(GGML_TYPE_I32, {2}, 64));
    ggml_tensor* sum = ggml_add(g, ggml_elu(g, product), rows);
    ggml_tensor* cache = g.random(GGML_TYPE_F32, {64, 8});
    return ggml_scale(g, ggml_set_rows(g, cache, sum, g.indices(GGML_TYPE_I64, {2}, 8)), 2);
}

TEST(Fallback, WithoutASchedulerRefusedNodesRunInOrder) {
    EXPECT_TRUE(matches_cpu(mixed, {.tolerance = kDefault, .cpu_fallbacks = 1, .repacked_matmuls = 1}));
}

TEST(Fallback, AFilterCanSendAnyOpThere) {
    for (const char* op : {"MUL_MAT", "GET_ROWS", "ADD", "SET_ROWS", "SCALE"}) {
        EXPECT_TRUE(matches_cpu(mixed, {.tolerance = kDefault, .cpu_fallbacks = 2, .machine = {.cpu_ops = op}})) << op;
    }
    EXPECT_TRUE(matches_cpu(mixed, {.tolerance = kDefault, .cpu_fallbacks = 6, .machine = {.cpu_ops = ".*"}}));
}

TEST(Fallback, VerboseSaysWhyOnce) {
    const Expectation expected{
        .tolerance = kDefault, .cpu_fallbacks = 2, .machine = {.verbose = true, .cpu_ops = "SET_ROWS"}};
    const LogCapture log;
    EXPECT_TRUE(matches_cpu(mixed, expected));
    EXPECT_TRUE(matches_cpu(mixed, expected));
    EXPECT_EQ(std::ranges::count(log.text, '\n'), 2) << log.text;
    EXPECT_NE(log.text.find("the CPU runs ELU"), std::string::npos) << log.text;
    EXPECT_NE(log.text.find("no kernel has this op"), std::string::npos) << log.text;
    EXPECT_NE(log.text.find("the CPU runs SET_ROWS"), std::string::npos) << log.text;
}

// The weights and the cache lie in the NPU's memory. The scheduler places the rest.
Bytes scheduled(ggml_backend_dev_t device) {
    Graph graph(device, mixed);
    for (ggml_tensor* node : std::span(ggml_graph_nodes(graph.graph()), ggml_graph_n_nodes(graph.graph()))) {
        node->buffer = nullptr;
        node->data = nullptr;
    }
    const ggml_backend_ptr first(ggml_backend_dev_init(device, nullptr));
    const ggml_backend_ptr last(ggml_backend_dev_init(cpu(), nullptr));
    std::array backends{first.get(), last.get()};
    const ggml_backend_sched_ptr scheduler(
        ggml_backend_sched_new(backends.data(), nullptr, 2, GGML_DEFAULT_GRAPH_SIZE, false, true));
    EXPECT_EQ(ggml_backend_sched_graph_compute(scheduler.get(), graph.graph()), GGML_STATUS_SUCCESS);
    return Graph::read(graph.result());
}

TEST(Fallback, TheSchedulerMovesWhatItCanAndWeRunTheRest) {
    backend::Device& device = npu({.cpu_ops = "SET_ROWS"});
    device.npu.counters() = {};
    const Bytes actual = scheduled(&device.handle);
    EXPECT_EQ(device.npu.counters().cpu_fallbacks, 1) << "SET_ROWS alone: ELU is the scheduler's to move";
    EXPECT_GE(device.npu.counters().npu_nodes, 3);

    const Bytes expected = scheduled(cpu());
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t i = 0; i < actual.size() / sizeof(float); ++i) {
        EXPECT_NEAR(reinterpret_cast<const float*>(actual.data())[i],
                    reinterpret_cast<const float*>(expected.data())[i], 1e-4);
    }
}

TEST(Placement, WeightsMoveBelow4GbOnceANodeWritesThem) {
    const auto build = [](Graph& g) {
        return ggml_scale(g, ggml_set_name(g.random(GGML_TYPE_F32, {100}), "weight"), 2);
    };
    backend::Device& device = npu();
    Graph reads(&device.handle, build, true);
    const auto extended_reads = [&] {
        device.npu.counters() = {};
        EXPECT_EQ(reads.compute(), GGML_STATUS_SUCCESS);
        return device.npu.counters().extended_operands;
    };
    EXPECT_EQ(extended_reads(), maps_high(device) ? 1 : 0);
    const Bytes doubled = Graph::read(reads.result());

    const ggml_context_ptr context(ggml_init({1 << 20, nullptr, true}));
    ggml_tensor* write = ggml_scale_inplace(context.get(), ggml_get_tensor(reads, "weight"), 2);
    ggml_backend_view_init(write);
    ggml_cgraph* writes = ggml_new_graph(context.get());
    ggml_build_forward_expand(writes, write);
    const ggml_backend_ptr backend(ggml_backend_dev_init(&device.handle, nullptr));
    ASSERT_EQ(ggml_backend_graph_compute(backend.get(), writes), GGML_STATUS_SUCCESS);
    EXPECT_EQ(Graph::read(write), doubled);
    EXPECT_EQ(extended_reads(), 0);
}

}  // namespace
}  // namespace basalt::test
