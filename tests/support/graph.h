// Graphs for tests: built twice from one description, so that the CPU has its own copy of every input.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <span>
#include <vector>

#include "ggml-cpp.h"

namespace basalt::test {

struct Shape : std::array<int64_t, 4> {
    Shape(int64_t n0, int64_t n1 = 1, int64_t n2 = 1, int64_t n3 = 1) : array{n0, n1, n2, n3} {}
};

using Bytes = std::vector<uint8_t>;

class Graph {
public:
    // Returns the last node.
    using Build = std::function<ggml_tensor*(Graph&)>;

    // The tensors that no node writes get one buffer, and the rest another, with guard bytes around each tensor.
    Graph(ggml_backend_dev_t device, const Build& build, bool inputs_are_weights = false);

    operator ggml_context*() const { return context_.get(); }

    ggml_tensor* random(ggml_type type, Shape shape, float low = -1, float high = 1);
    ggml_tensor* values(ggml_type type, Shape shape, std::span<const float> values);
    ggml_tensor* integers(ggml_type type, Shape shape, std::span<const int64_t> values);
    // Each row is drawn from 0 to limit - 1, without repeats if it is short enough.
    ggml_tensor* indices(ggml_type type, Shape shape, int64_t limit);
    // A view with these byte strides, into a random tensor that is just large enough.
    ggml_tensor* strided(ggml_type type, Shape shape, std::array<size_t, 4> strides, size_t offset = 0, float low = -1);

    [[nodiscard]] bool is_reference() const { return is_reference_; }
    // Marks a step that only the reference takes, where ggml's CPU backend cannot take an operand as it lies.
    ggml_tensor* reference_only(ggml_tensor* tensor) { return *reference_only_.insert(tensor).first; }
    ggml_tensor* dense_for_cpu(ggml_tensor* tensor) {
        return is_reference_ ? reference_only(ggml_cont(*this, tensor)) : tensor;
    }

    [[nodiscard]] ggml_cgraph* graph() const { return graph_; }
    [[nodiscard]] ggml_tensor* result() const { return ggml_graph_node(graph_, -1); }
    ggml_status compute();

    // The whole of the two buffers, guards included, as the host reads them.
    [[nodiscard]] Bytes read_inputs() const { return read(arenas_[kInputs].whole); }
    [[nodiscard]] Bytes read_results() const { return read(arenas_[kResults].whole); }
    [[nodiscard]] bool is_input(const ggml_tensor& tensor) const {
        return tensor.buffer == arenas_[kInputs].buffer.get();
    }
    [[nodiscard]] size_t offset_in_results(const ggml_tensor& tensor) const;

    static Bytes read(const ggml_tensor* tensor);

private:
    enum Role : size_t { kInputs, kResults, kReferenceOnly };

    struct Arena {
        ggml_backend_buffer_ptr buffer;
        ggml_tensor* whole = nullptr;
    };

    ggml_tensor* leaf(ggml_type type, Shape shape, Bytes contents);
    void allocate(Role role, const std::vector<ggml_tensor*>& tensors);

    bool is_reference_;
    ggml_backend_ptr backend_;
    ggml_context_ptr context_;
    ggml_cgraph* graph_ = nullptr;
    std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): both copies must draw the same values
    std::map<ggml_tensor*, Bytes> contents_;
    std::set<ggml_tensor*> reference_only_;
    std::array<Arena, 3> arenas_;
};

}  // namespace basalt::test
