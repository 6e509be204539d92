#include "support/npu.h"

#include <dlfcn.h>

#include <cstdlib>
#include <utility>

namespace basalt::test {

namespace {

// Left to the end of the process, as the plugin's is.
backend::Device* device = nullptr;

}  // namespace

backend::Device& npu_in_use() { return *device; }

backend::Device& npu(const Machine& machine) {
    static Machine current;
    if (device != nullptr && machine == current) return *device;

    setenv("GGML_HEXAGON_SIM", "v75", 0);
    backend::Options options = backend::Options::from_environment();
    options.library_folder = BASALT_LIBRARY_FOLDER;
    options.limits = {.threads = machine.threads, .vtcm_bytes = machine.vtcm_bytes};
    if (machine.all_inputs_high) options.extended = backend::Extended::kAllInputs;
    options.verbose = machine.verbose;
    if (!machine.cpu_ops.empty()) options.cpu_ops.emplace(machine.cpu_ops);
    delete std::exchange(device, nullptr);
    device = new backend::Device(options, nullptr);
    current = machine;
    return *device;
}

bool maps_high(const backend::Device& target) {
    return target.npu.extended() != backend::Extended::kNothing && std::getenv("BASALT_SIM_NO_EXTENDED") == nullptr;
}

ggml_backend_dev_t cpu() { return ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU); }

uint64_t simulator_counter(const char* name) {
    static const auto counter = reinterpret_cast<uint64_t (*)(const char*)>(
        dlsym(dlopen(BASALT_LIBRARY_FOLDER "/basalt-sim/libcdsprpc.so", RTLD_NOW), "basalt_sim_counter"));
    return counter(name);
}

LogCapture::LogCapture() {
    ggml_log_set([](ggml_log_level, const char* line, void* all) { *static_cast<std::string*>(all) += line; }, &text);
}

LogCapture::~LogCapture() { ggml_log_set(nullptr, nullptr); }

}  // namespace basalt::test
