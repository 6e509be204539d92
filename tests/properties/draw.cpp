#include "properties/draw.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace basalt::test {
namespace {

// Enough for three rows at the widest stride that a descriptor holds.
constexpr size_t kMaxSpanBytes = size_t{36} << 20;

std::string describe(const Graph::Build& build) {
    const Graph graph(&npu_in_use().handle, build);
    std::string text;
    for (const ggml_tensor* node : std::span(ggml_graph_nodes(graph.graph()), ggml_graph_n_nodes(graph.graph()))) {
        if (plan::computes_nothing(*node)) continue;
        text += fmt::format("{} {}\n", ggml_op_desc(node), std::span(node->op_params, 9));
        for (uint32_t i = 0; i <= plan::kResult; ++i) {
            if (const ggml_tensor* t = plan::operand(*node, i)) {
                text += fmt::format("  {} {} {}, strides {}, offset {}\n", i == plan::kResult ? "result" : "source",
                                    ggml_type_name(t->type), t->ne, t->nb, t->view_offs);
            }
        }
    }
    return text;
}

}  // namespace

int64_t draw_extent(Choices& choices, int64_t most) {
    const int64_t kind = choices.between(0, 9);
    const int64_t extent = kind < 5   ? choices.between(1, 6)
                           : kind < 7 ? choices.among({32, 64, 128, 256, 1024}) + choices.between(-1, 1)
                           : kind < 9 ? choices.between(1, 400)
                                      : choices.among({16384, 32768, 65536}) + choices.between(-1, 1);
    return std::clamp<int64_t>(extent, 1, std::max<int64_t>(most, 1));
}

Shape draw_shape(Choices& choices, int64_t most_elements, size_t rank) {
    Shape shape(1);
    const size_t first = choices.between(0, static_cast<int64_t>(rank) - 1);
    for (size_t i = 0; i < rank; ++i) most_elements /= shape[(first + i) % rank] = draw_extent(choices, most_elements);
    return shape;
}

Strided Strided::draw(Choices& choices, ggml_type type, Shape shape, bool read_only) {
    const size_t element = ggml_type_size(type);
    const bool blocks = ggml_is_quantized(type);
    std::array<size_t, 4> order{0, 1, 2, 3};
    if (choices.one_in(2)) {
        for (size_t d = blocks ? 1 : 0; d < 3; ++d)
            std::swap(order[d], order[choices.between(static_cast<int64_t>(d), 3)]);
    }

    Strided result{type, shape, {}, element * choices.among({0, 0, 1, 33})};
    size_t span = element;
    auto elements_left = static_cast<size_t>(shape[0] * shape[1] * shape[2] * shape[3] / ggml_blck_size(type));
    for (const size_t d : order) {
        const size_t extent = d == 0 ? shape[0] / ggml_blck_size(type) : shape[d];
        size_t stride = span;
        const int64_t gap = blocks && d == 0 ? 0 : choices.between(0, 23);
        if (gap >= 16 && gap < 20) stride += element * choices.between(1, 5);
        if (gap >= 20 && gap < 23) {
            const size_t limit = choices.one_in(6) ? 1 << 24 : 1 << 16;
            stride = std::max(span, (limit / element + choices.between(-1, 1)) * element);
        }
        elements_left /= extent;
        if ((stride * (extent - 1) + span) * elements_left > kMaxSpanBytes) stride = span;
        if (gap == 23 && read_only) stride = element * choices.among({0, 1});
        result.strides[d] = stride;
        span += stride * (extent - 1);
    }
    return result;
}

Expectation draw_expectation(Choices& choices, double tolerance) {
    Expectation expected{.tolerance = tolerance, .inputs_are_weights = choices.one_in(2)};
    expected.machine.threads = choices.among({0, 1, 2, 3, 5});
    expected.machine.vtcm_bytes = 1024 * choices.among({0, 0, 2048, 512, 64});
    expected.machine.all_inputs_high = choices.one_in(3);
    return expected;
}

testing::AssertionResult check(const Graph::Build& build, const Expectation& expected) {
    testing::AssertionResult result = matches_cpu(build, expected);
    if (result) return result;
    const Machine& machine = expected.machine;
    return result << fmt::format("\non {} with threads {}, VTCM {}, inputs as weights {}, all inputs high {}:\n{}",
                                 npu_in_use().description, machine.threads, machine.vtcm_bytes,
                                 expected.inputs_are_weights, machine.all_inputs_high, describe(build));
}

}  // namespace basalt::test
