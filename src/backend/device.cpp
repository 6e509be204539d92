#include "backend/device.h"

#include "backend/buffer_type.h"
#include "backend/executor.h"

namespace basalt::backend {
namespace {

ggml_guid guid{0xb5, 0xa1, 0x7c, 0x3e, 0x94, 0x0d, 0x4f, 0x62, 0x8b, 0x17, 0xe9, 0x5a, 0x20, 0xc6, 0x71, 0xd8};

Executor& executor_of(ggml_backend_t backend) { return *static_cast<Executor*>(backend->context); }

ggml_backend_t create_backend(ggml_backend_dev_t device, const char* /*parameters*/) {
    ggml_backend_i interface{};
    interface.get_name = [](ggml_backend_t self) { return ggml_backend_dev_name(self->device); };
    interface.graph_compute = [](ggml_backend_t self, ggml_cgraph* graph) { return executor_of(self).compute(*graph); };
    interface.free = [](ggml_backend_t self) {
        delete &executor_of(self);
        delete self;
    };
    return new ggml_backend{.guid = &guid, .iface = interface, .device = device, .context = new Executor(device)};
}

bool supports_op(ggml_backend_dev_t device, const ggml_tensor* node) {
    Npu& npu = npu_of(device);
    const auto lock = npu.lock();
    const auto verdict = npu.judge(*node);
    if (verdict->accepted()) return true;
    npu.note_refusal(*node, verdict->refusal);
    // ggml's scheduler aborts if a node whose result already lies in our memory is refused, so we run those on the CPU.
    ggml_backend_buffer_t result = buffer_of(*node);
    return result != nullptr && result->buft->device == device;
}

void get_memory(ggml_backend_dev_t device, size_t* free, size_t* total) {
    Npu& npu = npu_of(device);
    const auto lock = npu.lock();
    *free = npu.free_bytes();
    *total = npu.total_bytes();
}

ggml_backend_device_i device_interface() {
    ggml_backend_device_i interface{};
    interface.get_name = [](ggml_backend_dev_t) { return "HTP0"; };
    interface.get_description = [](ggml_backend_dev_t self) { return Device::of(self).description.c_str(); };
    interface.get_memory = get_memory;
    interface.get_type = [](ggml_backend_dev_t) { return GGML_BACKEND_DEVICE_TYPE_GPU; };
    interface.get_props = [](ggml_backend_dev_t self, ggml_backend_dev_props* properties) {
        *properties = {};
        properties->name = ggml_backend_dev_name(self);
        properties->description = ggml_backend_dev_description(self);
        properties->type = ggml_backend_dev_type(self);
        properties->caps.mmap_support = true;
        get_memory(self, &properties->memory_free, &properties->memory_total);
    };
    interface.init_backend = create_backend;
    interface.get_buffer_type = [](ggml_backend_dev_t self) { return &Device::of(self).buffer_type; };
    interface.supports_op = supports_op;
    interface.supports_buft = [](ggml_backend_dev_t self, ggml_backend_buffer_type_t type) {
        return type->device == self;
    };
    return interface;
}

}  // namespace

Device::Device(Options options, ggml_backend_reg_t registry)
    : npu(std::move(options)),
      description(npu.description()),
      handle{.iface = device_interface(), .reg = registry, .context = this},
      buffer_type(make_buffer_type(&handle)) {}

bool is_ours(ggml_backend_t backend) { return backend != nullptr && ggml_guid_matches(backend->guid, &guid); }

}  // namespace basalt::backend
