#include "backend/cpu_fallback.h"

#include <dlfcn.h>

#include <stdexcept>

#include "backend/log.h"
#include "ggml-impl.h"

// The registry lives in libggml, which a plugin does not link.
#pragma weak ggml_backend_init_by_type

namespace basalt::backend {
namespace {

ggml_backend_t start_cpu_backend() {
    auto* init = &ggml_backend_init_by_type;
    // A host such as Python loads libggml privately, where a weak reference does not see it.
    for (const char* name : {"libggml.so.0", "libggml.so"}) {
        void* library = init == nullptr ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
        if (library != nullptr) init = reinterpret_cast<decltype(init)>(dlsym(library, "ggml_backend_init_by_type"));
    }
    return init != nullptr ? init(GGML_BACKEND_DEVICE_TYPE_CPU, nullptr) : nullptr;
}

// ggml's CPU backend aborts on an index that is out of range.
void check_indices(const ggml_tensor& node) {
    const bool adds = node.op == GGML_OP_ADD_ID;
    if (!adds && node.op != GGML_OP_GET_ROWS && node.op != GGML_OP_SET_ROWS) return;
    const ggml_tensor& indices = *node.src[adds ? 2 : 1];
    const int64_t rows = (node.op == GGML_OP_SET_ROWS ? &node : node.src[adds ? 1 : 0])->ne[1];
    for (int64_t i = 0; i < ggml_nelements(&indices); ++i) {
        const auto* at = static_cast<const std::byte*>(indices.data);
        for (int64_t d = 0, rest = i; d < GGML_MAX_DIMS; rest /= indices.ne[d++])
            at += rest % indices.ne[d] * indices.nb[d];
        const int64_t index = indices.type == GGML_TYPE_I64 ? *reinterpret_cast<const int64_t*>(at)
                                                            : *reinterpret_cast<const int32_t*>(at);
        if (index < (adds ? -1 : 0) || index >= rows)
            throw std::runtime_error(describe(node) + " failed: " + bad_index(index));
    }
}

}  // namespace

void CpuFallback::compute(const ggml_cgraph& graph, int node_index) {
    const ggml_tensor& node = *graph.nodes[node_index];
    if (cpu_ == nullptr) cpu_.reset(start_cpu_backend());
    if (cpu_ == nullptr)
        throw std::runtime_error(describe(node) + " needs the CPU, but ggml's CPU backend is not loaded");
    if (!ggml_backend_supports_op(cpu_.get(), &node)) {
        throw std::runtime_error("neither the NPU nor the CPU can run " + describe(node));
    }

    check_indices(node);

    ggml_cgraph single = graph;
    single.nodes += node_index;
    single.n_nodes = 1;
    single.uid = 0;
    if (ggml_backend_graph_compute(cpu_.get(), &single) != GGML_STATUS_SUCCESS) {
        throw std::runtime_error("the CPU failed to run " + describe(node));
    }
}

}  // namespace basalt::backend
