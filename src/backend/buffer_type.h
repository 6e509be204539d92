// ggml's view of our memory.
#pragma once

#include <optional>

#include "backend/device.h"

namespace basalt::backend {

ggml_backend_buffer_type make_buffer_type(ggml_backend_dev_t device);

// The buffer that holds a tensor, or the tensor that it views. Null before allocation.
inline ggml_backend_buffer_t buffer_of(const ggml_tensor& tensor) {
    return tensor.view_src != nullptr ? tensor.view_src->buffer : tensor.buffer;
}

struct Place {
    Buffer* buffer;
    size_t offset;
    bool among_weights;
};

// Where a tensor lies, if that is in this device's memory.
std::optional<Place> place_of(const ggml_tensor& tensor, ggml_backend_dev_t device);

}  // namespace basalt::backend
