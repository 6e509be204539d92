// The plugin's entry points.
#include <string_view>

#include "backend/basalt.h"
#include "backend/device.h"
#include "backend/host_check.h"
#include "backend/log.h"
#include "ggml-hexagon.h"

namespace basalt::backend {
namespace {

// Never destroyed, since programs free their buffers in static destructors of their own.
struct Registry {
    Registry();

    static Registry& instance() {
        static auto* const registry = new Registry;
        return *registry;
    }

    ggml_backend_reg handle{};
    std::unique_ptr<Device> device;
};

Device* only_device() { return Registry::instance().device.get(); }

int64_t counter(const char* name) {
    if (only_device() == nullptr) return Counters{}.named(name);
    const auto lock = only_device()->npu.lock();
    return only_device()->npu.counters().named(name);
}

const char* version() { return BASALT_VERSION; }

void* extension(ggml_backend_reg_t /*registry*/, const char* name) {
    if (std::string_view(name) == "basalt_version") return reinterpret_cast<void*>(basalt_version_t{version});
    if (std::string_view(name) == "basalt_counter") return reinterpret_cast<void*>(basalt_counter_t{counter});
    return nullptr;
}

Registry::Registry() {
    handle.api_version = GGML_BACKEND_API_VERSION;
    handle.iface.get_name = [](ggml_backend_reg_t) { return "HTP"; };
    handle.iface.get_device_count = [](ggml_backend_reg_t) -> size_t { return only_device() != nullptr ? 1 : 0; };
    handle.iface.get_device = [](ggml_backend_reg_t, size_t index) {
        return only_device() != nullptr && index == 0 ? &only_device()->handle : nullptr;
    };
    handle.iface.get_proc_address = extension;
    try {
        device = std::make_unique<Device>(Options::from_environment(), &handle);
    } catch (const std::exception& error) {
        log(GGML_LOG_LEVEL_ERROR, std::string("no NPU: ") + error.what() + '.');
    }
}

}  // namespace
}  // namespace basalt::backend

using namespace basalt::backend;

ggml_backend_reg_t ggml_backend_hexagon_reg() {
    static const bool matches = host_ggml_matches();
    return matches ? &Registry::instance().handle : nullptr;
}

ggml_backend_t ggml_backend_hexagon_init() {
    if (ggml_backend_hexagon_reg() == nullptr || only_device() == nullptr) return nullptr;
    return ggml_backend_dev_init(&only_device()->handle, nullptr);
}

bool ggml_backend_is_hexagon(ggml_backend_t backend) { return is_ours(backend); }

GGML_BACKEND_DL_IMPL(ggml_backend_hexagon_reg)
