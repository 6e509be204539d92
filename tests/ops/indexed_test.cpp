#include "support/compare.h"

namespace basalt::test {
namespace {

TEST(GetRows, OfEveryTypeInBatchesAndInPieces) {
    for (const Machine& machine : {Machine{}, kCramped}) {
        for (const ggml_type type : {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_I32, GGML_TYPE_Q4_0, GGML_TYPE_Q8_0}) {
            for (const auto& [table, picks] :
                 {std::pair<Shape, Shape>{{96, 20, 3, 2}, {7, 3, 2}}, {{32, 50}, {3000}}, {{70016, 3}, {4}}}) {
                const auto build = [&](Graph& g) {
                    ggml_tensor* rows = g.random(type, table);
                    return ggml_get_rows(g, rows, g.indices(GGML_TYPE_I32, picks, table[1]));
                };
                EXPECT_TRUE(
                    matches_cpu(build, {.tolerance = ggml_is_quantized(type) ? kRounding : kExact, .machine = machine}))
                    << ggml_type_name(type);
            }
        }
    }
}

TEST(SetRows, ConvertsAndBroadcastsItsIndices) {
    for (const ggml_type type : {GGML_TYPE_F32, GGML_TYPE_F16}) {
        for (const ggml_type index : {GGML_TYPE_I32, GGML_TYPE_I64}) {
            for (const auto& [table, count] :
                 {std::pair<Shape, int64_t>{{45, 20, 4, 2}, 7}, {{1, 5000}, 3000}, {{70001, 3}, 2}}) {
                const auto build = [&](Graph& g) {
                    ggml_tensor* target = g.random(type, table);
                    ggml_tensor* rows = g.random(GGML_TYPE_F32, {table[0], count, table[2], table[3]});
                    return ggml_set_rows(g, target, rows, g.indices(index, {count, (table[2] + 1) / 2}, table[1]));
                };
                EXPECT_TRUE(matches_cpu(build)) << ggml_type_name(type) << ' ' << table[0];
            }
        }
    }
}

class Indices : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(OnTheNpuAndTheCpu, Indices, testing::Values("", "GET_ROWS|SET_ROWS|ADD_ID"));

TEST_P(Indices, OutOfRangeFailTheGraphAndTouchNothingElse) {
    const Machine machine{.cpu_ops = GetParam()};
    const auto fails = [&](int64_t bad, const Graph::Build& build) {
        Graph graph(&npu(machine).handle, build);
        const Bytes before = graph.read_results();
        const LogCapture log;
        EXPECT_EQ(graph.compute(), GGML_STATUS_FAILED);
        EXPECT_NE(log.text.find("'picked' failed: the row index " + std::to_string(bad) + " is out of range"),
                  std::string::npos)
            << log.text;

        Bytes after = graph.read_results();
        const size_t start = graph.offset_in_results(*graph.result());
        std::copy_n(&before[start], ggml_nbytes(graph.result()), &after[start]);
        EXPECT_EQ(after, before);
    };
    for (const int64_t bad : {-1, 10, INT32_MAX, INT32_MIN}) {
        fails(bad, [&](Graph& g) {
            return ggml_set_name(ggml_get_rows(g, g.random(GGML_TYPE_F32, {64, 10}),
                                               g.integers(GGML_TYPE_I32, {2}, std::array<int64_t, 2>{3, bad})),
                                 "picked");
        });
    }
    for (const int64_t bad : {int64_t{-1}, int64_t{10}, (int64_t{1} << 32) + 2}) {
        fails(bad, [&](Graph& g) {
            return ggml_set_name(ggml_set_rows(g, g.random(GGML_TYPE_F16, {64, 10}), g.random(GGML_TYPE_F32, {64, 2}),
                                               g.integers(GGML_TYPE_I64, {2}, std::array<int64_t, 2>{3, bad})),
                                 "picked");
        });
    }
    for (const int64_t bad : {-2, 10, INT32_MAX}) {
        for (const int64_t rows : {2, 40}) {
            std::vector<int64_t> ids(rows, -1);
            ids.back() = bad;
            fails(bad, [&](Graph& g) {
                return ggml_set_name(
                    ggml_add_id(g, g.random(GGML_TYPE_F32, {64, rows}), g.random(GGML_TYPE_F32, {64, 10}),
                                g.integers(GGML_TYPE_I32, {rows}, ids)),
                    "picked");
            });
        }
    }
    EXPECT_TRUE(matches_cpu([](Graph& g) { return ggml_dup(g, g.random(GGML_TYPE_F32, {8})); }, {.machine = machine}))
        << "the session must go on working";
}

}  // namespace
}  // namespace basalt::test
