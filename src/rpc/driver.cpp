#include "rpc/driver.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>
#include <utility>

namespace basalt::rpc {
namespace {

struct Meaning {
    uint32_t code;
    const char* text;
};

constexpr const char* kProcessDied = "the DSP process died";
constexpr std::array kMeanings{
    Meaning{0x02, "out of memory"},      Meaning{0x0e, "bad parameter"},
    Meaning{0x14, "unsupported"},        Meaning{0x1a, "already mapped"},
    Meaning{0x27, kProcessDied},         Meaning{0x4e, kProcessDied},
    Meaning{0x68, kProcessDied},         Meaning{0x6c, "unsupported"},
    Meaning{0x8a, "no session is left"}, Meaning{0x80000406, "the library failed to load"},
};

// A driver reports on the thread whose call failed.
thread_local std::string driver_report;

// Added to the user's search path, never in place of it. The driver reads it when it loads.
void add_to_search_path(const std::filesystem::path& folder) {
    // DSP_LIBRARY_PATH hides the other, so it starts from the other if it is not set.
    for (const char* name : {"DSP_LIBRARY_PATH", "ADSP_LIBRARY_PATH"}) {
        const char* path = std::getenv(name);
        if (path == nullptr) path = std::getenv("ADSP_LIBRARY_PATH");
        const std::string earlier = path != nullptr && *path != '\0' ? std::string(path) + ';' : "";
        if ((';' + earlier).find(';' + folder.string() + ';') == std::string::npos) {
            setenv(name, (earlier + folder.string()).c_str(), 1);
        }
    }
}

}  // namespace

Driver Driver::system(const std::filesystem::path& library_folder) {
    add_to_search_path(library_folder);
    for (const char* name : {"libcdsprpc.so", "libcdsprpc.so.1"}) {
        if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return Driver(library);
    }
    throw Error(std::string("the FastRPC driver did not load (") + dlerror() +
                "). On a Snapdragon, install libcdsprpc.so; anywhere else, simulate one with GGML_HEXAGON_SIM=v75");
}

Driver Driver::simulator(const std::filesystem::path& library_folder) {
    add_to_search_path(library_folder);
    if (void* library = dlopen((library_folder / "basalt-sim/libcdsprpc.so").c_str(), RTLD_NOW | RTLD_LOCAL)) {
        return Driver(library);
    }
    throw Error(std::string("the simulator did not load (") + dlerror() +
                "). Build it with `make build`, or unset GGML_HEXAGON_SIM to use a real NPU");
}

Driver::Driver(void* library) {
    const auto bind = [&]<class Function>(Function*& function, const char* name) {
        function = reinterpret_cast<Function*>(dlsym(library, name));
        if (function == nullptr)
            throw Error(std::string("libcdsprpc.so lacks ") + name + ". Install a newer FastRPC driver");
    };
    bind(open, "remote_handle64_open");
    bind(invoke, "remote_handle64_invoke");
    bind(close, "remote_handle64_close");
    bind(control_session, "remote_session_control");
    bind(control_domain, "remote_handle_control");
    bind(control_handle, "remote_handle64_control");
    bind(allocate, "rpcmem_alloc");
    bind(descriptor_of, "rpcmem_to_fd");
    bind(release, "rpcmem_free");
    bind(map, "fastrpc_mmap");
    bind(unmap, "fastrpc_munmap");

    using Reporter = void (*)(const char*);
    if (const auto set_reporter = reinterpret_cast<void (*)(Reporter)>(dlsym(library, "basalt_sim_set_reporter"))) {
        set_reporter([](const char* report) { driver_report = report; });
    }
}

uint32_t Driver::chip_version() const {
    constexpr uint32_t kCapability = 2;
    constexpr uint32_t kArchitecture = 6;
    struct {
        uint32_t domain, attribute, value;
    } query{kComputeDomain, kArchitecture, 0};
    if (const int error = control_domain(kCapability, &query, sizeof query)) {
        throw Error("the driver does not say which NPU this is (" + explain(error) +
                    "). Name it, as in GGML_HEXAGON_ARCH=v75");
    }
    return (query.value >> 4 & 0xf) * 10 + (query.value & 0xf);
}

std::string Driver::explain(int error) const {
    if (!driver_report.empty()) return std::exchange(driver_report, {});
    std::ostringstream text;
    text << "error 0x" << std::hex << error;
    const auto* meaning = std::ranges::find(kMeanings, static_cast<uint32_t>(error), &Meaning::code);
    if (meaning != kMeanings.end()) text << ": " << meaning->text;
    return text.str();
}

}  // namespace basalt::rpc
