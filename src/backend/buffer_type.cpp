#include "backend/buffer_type.h"

#include <cstring>

#include "backend/log.h"

namespace basalt::backend {
namespace {

Buffer& unwrap(ggml_backend_buffer_t buffer) { return *static_cast<Buffer*>(buffer->context); }
Npu& owner(ggml_backend_buffer_t buffer) { return npu_of(buffer->buft->device); }

size_t offset_of(ggml_backend_buffer_t buffer, const ggml_tensor* tensor) {
    return static_cast<const std::byte*>(tensor->data) - unwrap(buffer).memory().data();
}

void fill(ggml_backend_buffer_t buffer, size_t offset, size_t bytes, uint8_t value) {
    const auto lock = owner(buffer).lock();
    std::memset(unwrap(buffer).open_for_writing(offset, bytes).data(), value, bytes);
}

ggml_backend_buffer_i buffer_interface() {
    ggml_backend_buffer_i interface{};
    interface.free_buffer = [](ggml_backend_buffer_t buffer) {
        const auto lock = owner(buffer).lock();
        owner(buffer).release(std::unique_ptr<Buffer>(&unwrap(buffer)));
    };
    interface.get_base = [](ggml_backend_buffer_t buffer) -> void* { return unwrap(buffer).memory().data(); };
    interface.set_tensor = [](ggml_backend_buffer_t buffer, ggml_tensor* tensor, const void* from, size_t offset,
                              size_t bytes) {
        const auto lock = owner(buffer).lock();
        std::memcpy(unwrap(buffer).open_for_writing(offset_of(buffer, tensor) + offset, bytes).data(), from, bytes);
    };
    interface.get_tensor = [](ggml_backend_buffer_t buffer, const ggml_tensor* tensor, void* to, size_t offset,
                              size_t bytes) {
        const auto lock = owner(buffer).lock();
        unwrap(buffer).read(offset_of(buffer, tensor) + offset, {static_cast<std::byte*>(to), bytes});
    };
    interface.memset_tensor = [](ggml_backend_buffer_t buffer, ggml_tensor* tensor, uint8_t value, size_t offset,
                                 size_t bytes) { fill(buffer, offset_of(buffer, tensor) + offset, bytes, value); };
    interface.clear = [](ggml_backend_buffer_t buffer, uint8_t value) { fill(buffer, 0, buffer->size, value); };
    return interface;
}

ggml_backend_buffer_t allocate(ggml_backend_buffer_type_t type, size_t bytes) {
    Npu& npu = npu_of(type->device);
    try {
        const auto lock = npu.lock();
        return ggml_backend_buffer_init(type, buffer_interface(), npu.allocate(bytes).release(), bytes);
    } catch (const std::exception& error) {
        log(GGML_LOG_LEVEL_ERROR,
            "cannot allocate " + std::to_string((bytes >> 20) + 1) + " MiB on HTP0: " + error.what());
        return nullptr;
    }
}

}  // namespace

ggml_backend_buffer_type make_buffer_type(ggml_backend_dev_t device) {
    ggml_backend_buffer_type type{.iface = {}, .device = device, .context = nullptr};
    type.iface.get_name = [](ggml_backend_buffer_type_t self) { return ggml_backend_dev_name(self->device); };
    type.iface.alloc_buffer = allocate;
    type.iface.get_alignment = [](ggml_backend_buffer_type_t) -> size_t { return wire::kVectorBytes; };
    type.iface.get_max_size = [](ggml_backend_buffer_type_t self) -> size_t {
        const Npu& npu = npu_of(self->device);
        // ggml then gives each tensor a buffer of its own, so that no input has to stay low beside a result.
        if (npu.extended() == Extended::kAllInputs) return wire::kVectorBytes;
        return std::min<uint64_t>(npu.options().max_buffer_bytes, plan::kMaxTensorBytes);
    };
    return type;
}

std::optional<Place> place_of(const ggml_tensor& tensor, ggml_backend_dev_t device) {
    ggml_backend_buffer_t buffer = buffer_of(tensor);
    if (buffer == nullptr || buffer->buft->device != device || tensor.data == nullptr) return std::nullopt;
    return Place{&unwrap(buffer), offset_of(buffer, &tensor), buffer->usage == GGML_BACKEND_BUFFER_USAGE_WEIGHTS};
}

}  // namespace basalt::backend
