#pragma once

#include "backend/npu.h"
#include "ggml-backend-impl.h"

namespace basalt::backend {

// An NPU as ggml sees it. It must outlive its backends and buffers.
struct Device {
    // Throws if the NPU cannot be used.
    Device(Options options, ggml_backend_reg_t registry);

    static Device& of(ggml_backend_dev_t handle) { return *static_cast<Device*>(handle->context); }

    Npu npu;
    std::string description;
    ggml_backend_device handle;
    ggml_backend_buffer_type buffer_type;
};

inline Npu& npu_of(ggml_backend_dev_t handle) { return Device::of(handle).npu; }

bool is_ours(ggml_backend_t backend);

}  // namespace basalt::backend
