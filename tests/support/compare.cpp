#include "support/compare.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "backend/log.h"

namespace basalt::test {
namespace {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

std::vector<const ggml_tensor*> working_nodes(const Graph& graph) {
    std::vector<const ggml_tensor*> nodes;
    for (const ggml_tensor* node : std::span(ggml_graph_nodes(graph.graph()), ggml_graph_n_nodes(graph.graph()))) {
        if (!plan::computes_nothing(*node)) nodes.push_back(node);
    }
    return nodes;
}

int64_t operands_only_read(const Graph& graph, const std::vector<const ggml_tensor*>& nodes) {
    int64_t count = 0;
    for (const ggml_tensor* node : nodes) {
        count += std::ranges::count_if(node->src, [&](const ggml_tensor* source) {
            return source != nullptr && !ggml_is_empty(source) && graph.is_input(*source);
        });
    }
    return count;
}

template <class Visit>
void for_each_element(const ggml_tensor& t, size_t start, Visit visit) {
    for (int64_t row = 0; row < ggml_nrows(&t); ++row) {
        const size_t at =
            start + row % t.ne[1] * t.nb[1] + row / t.ne[1] % t.ne[2] * t.nb[2] + row / t.ne[1] / t.ne[2] * t.nb[3];
        for (int64_t i = 0; i < t.ne[0] / ggml_blck_size(t.type); ++i) visit(at + i * t.nb[0]);
    }
}

template <class T>
T value_at(const uint8_t* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

// Other types are compared bit for bit.
std::optional<float> float_at(const uint8_t* bytes, ggml_type type) {
    if (type == GGML_TYPE_F32) return value_at<float>(bytes);
    if (type == GGML_TYPE_F16) return ggml_fp16_to_fp32(value_at<ggml_fp16_t>(bytes));
    if (type == GGML_TYPE_BF16) return ggml_bf16_to_fp32(value_at<ggml_bf16_t>(bytes));
    return std::nullopt;
}

}  // namespace

AssertionResult same_results(const Graph& actual, const Graph& reference, const Bytes& before, double tolerance) {
    const Bytes got = actual.read_results();
    const Bytes wanted = reference.read_results();
    if (got.size() != wanted.size()) return AssertionFailure() << "the two graphs are laid out differently";

    Bytes outside = got;
    for (const ggml_tensor* node : working_nodes(actual)) {
        const size_t start = actual.offset_in_results(*node);
        const size_t bytes = ggml_type_size(node->type);
        double error = 0;
        double energy = 0;
        std::optional<size_t> wrong;
        std::pair<double, size_t> worst{0, start};
        for_each_element(*node, start, [&](size_t at) {
            std::memcpy(&outside[at], &before[at], bytes);
            const auto x = float_at(&got[at], node->type);
            const auto y = float_at(&wanted[at], node->type);
            if (x && y && std::isfinite(*x) && std::isfinite(*y)) {
                const double difference = double{*x} - *y;
                // A relative tolerance cannot allow for the last place of a denormal.
                if (tolerance == kExact || std::abs(difference) > 0x1p-149) error += difference * difference;
                energy += double{*y} * *y;
                worst = std::max(worst, {std::abs(difference), at});
            } else if (!(x && y && std::isnan(*x) && std::isnan(*y)) &&
                       std::memcmp(&got[at], &wanted[at], bytes) != 0) {
                wrong = wrong.value_or(at);
            }
        });
        if (wrong || error > tolerance * energy) {
            const size_t at = wrong.value_or(worst.second);
            return AssertionFailure() << backend::describe(*node) << " has error " << error / energy
                                      << " (allowed: " << tolerance << "); at byte " << at - start << " it has "
                                      << float_at(&got[at], node->type).value_or(got[at]) << " for "
                                      << float_at(&wanted[at], node->type).value_or(wanted[at]);
        }
    }
    if (const auto stray = std::ranges::mismatch(outside, before).in1; stray != outside.end()) {
        return AssertionFailure() << "byte " << stray - outside.begin() << " is in no result, and changed";
    }
    if (actual.read_inputs() != reference.read_inputs()) return AssertionFailure() << "an input reads back changed";
    return AssertionSuccess();
}

AssertionResult matches_cpu(const Graph::Build& build, const Expectation& expected) {
    backend::Device& device = npu(expected.machine);
    Graph actual(&device.handle, build, expected.inputs_are_weights);
    const std::vector<const ggml_tensor*> nodes = working_nodes(actual);
    if (nodes.empty()) return AssertionFailure() << "the graph computes nothing";
    for (const ggml_tensor* node : nodes) {
        if (const auto verdict = device.npu.judge(*node); !verdict->accepted() && expected.cpu_fallbacks == 0) {
            return AssertionFailure() << backend::describe(*node) << " was refused: " << verdict->refusal;
        }
    }

    const Bytes before = actual.read_results();
    device.npu.counters() = {};
    if (actual.compute() != GGML_STATUS_SUCCESS) return AssertionFailure() << "the graph failed on the NPU";
    const backend::Counters& counted = device.npu.counters();
    if (counted.cpu_fallbacks != expected.cpu_fallbacks ||
        counted.npu_nodes + counted.cpu_fallbacks != std::ssize(nodes)) {
        return AssertionFailure() << "of " << nodes.size() << " nodes the NPU ran " << counted.npu_nodes
                                  << " and the CPU " << counted.cpu_fallbacks;
    }
    const bool high = maps_high(device) && (expected.inputs_are_weights || expected.machine.all_inputs_high);
    if (expected.cpu_fallbacks == 0 && counted.extended_operands != (high ? operands_only_read(actual, nodes) : 0)) {
        return AssertionFailure() << counted.extended_operands << " operands were read from above 4 GB";
    }
    if (expected.repacked_matmuls >= 0 && counted.repacked_matmuls != expected.repacked_matmuls) {
        return AssertionFailure() << counted.repacked_matmuls << " matmuls ran on repacked weights";
    }

    Graph reference(cpu(), build);
    if (reference.compute() != GGML_STATUS_SUCCESS) return AssertionFailure() << "the graph failed on the CPU";
    return same_results(actual, reference, before, expected.tolerance);
}

}  // namespace basalt::test
