#include "support/graph.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "ggml-cpu.h"
#include "plan/planner.h"

namespace basalt::test {
namespace {

constexpr size_t kMaxTensors = 1024;
constexpr size_t kGuardBytes = 256;
// A NaN as F32 and as F16, so that a stray read shows in the result.
constexpr uint8_t kGuardByte = 0xff;

size_t elements_in(const Shape& shape) { return shape[0] * shape[1] * shape[2] * shape[3]; }

template <class Integer>
Bytes bytes_of(std::span<const int64_t> values) {
    const std::vector<Integer> narrowed(values.begin(), values.end());
    const auto* first = reinterpret_cast<const uint8_t*>(narrowed.data());
    return {first, first + narrowed.size() * sizeof(Integer)};
}

}  // namespace

Graph::Graph(ggml_backend_dev_t device, const Build& build, bool inputs_are_weights)
    : is_reference_(ggml_backend_dev_type(device) == GGML_BACKEND_DEVICE_TYPE_CPU),
      backend_(ggml_backend_dev_init(device, nullptr)),
      context_(ggml_init({kMaxTensors * ggml_tensor_overhead() + ggml_graph_overhead(), nullptr, true})),
      graph_(ggml_new_graph(*this)) {
    if (is_reference_) {
        ggml_backend_cpu_set_n_threads(backend_.get(), 1);
        ggml_backend_cpu_set_use_ref(backend_.get(), true);
    }
    ggml_build_forward_expand(graph_, build(*this));

    std::set<const ggml_tensor*> written;
    for (const ggml_tensor* node : std::span(ggml_graph_nodes(graph_), ggml_graph_n_nodes(graph_))) {
        if (!plan::computes_nothing(*node)) written.insert(node->view_src != nullptr ? node->view_src : node);
    }
    std::array<std::vector<ggml_tensor*>, 3> by_role;
    std::vector<ggml_tensor*> views;
    for (ggml_tensor* tensor = ggml_get_first_tensor(*this); tensor != nullptr;
         tensor = ggml_get_next_tensor(*this, tensor)) {
        const Role role = reference_only_.contains(tensor) ? kReferenceOnly
                          : written.contains(tensor)       ? kResults
                                                           : kInputs;
        (tensor->view_src != nullptr ? views : by_role[role]).push_back(tensor);
    }
    for (const Role role : {kInputs, kResults, kReferenceOnly}) allocate(role, by_role[role]);
    for (ggml_tensor* view : views) ggml_backend_view_init(view);

    if (inputs_are_weights)
        ggml_backend_buffer_set_usage(arenas_[kInputs].buffer.get(), GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    for (const auto& [tensor, bytes] : contents_) ggml_backend_tensor_set(tensor, bytes.data(), 0, bytes.size());
    contents_.clear();
}

void Graph::allocate(Role role, const std::vector<ggml_tensor*>& tensors) {
    const auto span_of = [](const ggml_tensor* tensor) { return GGML_PAD(ggml_nbytes(tensor), 128) + kGuardBytes; };
    size_t bytes = kGuardBytes;
    for (const ggml_tensor* tensor : tensors) bytes += span_of(tensor);

    Arena& arena = arenas_[role];
    arena.buffer.reset(ggml_backend_alloc_buffer(backend_.get(), bytes));
    if (arena.buffer == nullptr) throw std::runtime_error("cannot allocate the test's tensors");
    ggml_backend_buffer_clear(arena.buffer.get(), kGuardByte);
    auto* at = static_cast<uint8_t*>(ggml_backend_buffer_get_base(arena.buffer.get()));
    arena.whole = ggml_new_tensor_1d(*this, GGML_TYPE_I8, static_cast<int64_t>(bytes));
    ggml_backend_tensor_alloc(arena.buffer.get(), arena.whole, at);
    at += kGuardBytes;
    for (ggml_tensor* tensor : tensors) {
        ggml_backend_tensor_alloc(arena.buffer.get(), tensor, at);
        at += span_of(tensor);
    }
}

ggml_tensor* Graph::leaf(ggml_type type, Shape shape, Bytes contents) {
    ggml_tensor* tensor = ggml_new_tensor(*this, type, 4, shape.data());
    contents_[tensor] = std::move(contents);
    return tensor;
}

ggml_tensor* Graph::values(ggml_type type, Shape shape, std::span<const float> values) {
    if (values.size() != elements_in(shape)) throw std::invalid_argument("the values do not fill the shape");
    Bytes bytes(ggml_row_size(type, std::ssize(values)));
    if (!values.empty())
        ggml_quantize_chunk(type, values.data(), bytes.data(), 0, std::ssize(values) / shape[0], shape[0], nullptr);
    return leaf(type, shape, std::move(bytes));
}

ggml_tensor* Graph::integers(ggml_type type, Shape shape, std::span<const int64_t> values) {
    return leaf(type, shape,
                type == GGML_TYPE_I64   ? bytes_of<int64_t>(values)
                : type == GGML_TYPE_I32 ? bytes_of<int32_t>(values)
                : type == GGML_TYPE_I16 ? bytes_of<int16_t>(values)
                                        : bytes_of<int8_t>(values));
}

ggml_tensor* Graph::random(ggml_type type, Shape shape, float low, float high) {
    if (type == GGML_TYPE_I8 || type == GGML_TYPE_I16 || type == GGML_TYPE_I32 || type == GGML_TYPE_I64) {
        std::vector<int64_t> drawn(elements_in(shape));
        for (int64_t& value : drawn) value = static_cast<int32_t>(random_());
        return integers(type, shape, drawn);
    }
    std::vector<float> drawn(elements_in(shape));
    for (float& value : drawn) value = low + (high - low) * 0x1p-32F * static_cast<float>(random_());
    return values(type, shape, drawn);
}

ggml_tensor* Graph::indices(ggml_type type, Shape shape, int64_t limit) {
    std::vector<int64_t> pool(limit);
    std::iota(pool.begin(), pool.end(), 0);
    std::vector<int64_t> drawn(elements_in(shape));
    for (int64_t i = 0; i < std::ssize(drawn); ++i) {
        const int64_t place = i % shape[0] % limit;
        if (place == 0) std::ranges::shuffle(pool, random_);
        drawn[i] = pool[place];
    }
    return integers(type, shape, drawn);
}

ggml_tensor* Graph::strided(ggml_type type, Shape shape, std::array<size_t, 4> strides, size_t offset, float low) {
    const int64_t block = ggml_blck_size(type);
    size_t last = offset + (shape[0] / block - 1) * strides[0];
    for (size_t d = 1; d < 4; ++d) last += (shape[d] - 1) * strides[d];
    const auto elements = static_cast<int64_t>((last + ggml_type_size(type) - 1) / ggml_type_size(type) + 1) * block;
    // ggml's own views have contiguous rows.
    ggml_tensor* view = ggml_view_1d(*this, random(type, elements, low), block, offset);
    std::ranges::copy(shape, view->ne);
    std::ranges::copy(strides, view->nb);
    return view;
}

ggml_status Graph::compute() { return ggml_backend_graph_compute(backend_.get(), graph_); }

size_t Graph::offset_in_results(const ggml_tensor& tensor) const {
    return static_cast<const uint8_t*>(tensor.data) - static_cast<const uint8_t*>(arenas_[kResults].whole->data);
}

Bytes Graph::read(const ggml_tensor* tensor) {
    Bytes bytes(ggml_nbytes(tensor));
    ggml_backend_tensor_get(tensor, bytes.data(), 0, bytes.size());
    return bytes;
}

}  // namespace basalt::test
