// libcdsprpc.so: Qualcomm's on a device, the simulator anywhere else.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace basalt::rpc {

// Its text names the cause and, where there is one, the remedy.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline constexpr int kComputeDomain = 3;

union Argument {
    struct {
        void* data;
        size_t bytes;
    } buffer;
    uint64_t handle;
};

// Functions return 0 on success, unless they return a pointer or a descriptor. A driver is never unloaded.
class Driver {
public:
    // The system's driver. DSP libraries are also looked for in `library_folder`.
    static Driver system(const std::filesystem::path& library_folder);
    // The simulator that ships in `library_folder`.
    static Driver simulator(const std::filesystem::path& library_folder);

    // 75 for v75.
    [[nodiscard]] uint32_t chip_version() const;

    // What an error code means, with the driver's own account of it if it gave one.
    [[nodiscard]] std::string explain(int error) const;

    int (*open)(const char* uri, uint64_t* handle) = nullptr;
    int (*invoke)(uint64_t handle, uint32_t scalars, Argument* arguments) = nullptr;
    int (*close)(uint64_t handle) = nullptr;
    int (*control_session)(uint32_t request, void* data, uint32_t bytes) = nullptr;
    int (*control_domain)(uint32_t request, void* data, uint32_t bytes) = nullptr;
    int (*control_handle)(uint64_t handle, uint32_t request, void* data, uint32_t bytes) = nullptr;
    void* (*allocate)(int heap, uint32_t flags, int bytes) = nullptr;
    int (*descriptor_of)(void* memory) = nullptr;
    void (*release)(void* memory) = nullptr;
    int (*map)(int domain, int fd, void* memory, int offset, size_t bytes, int flags) = nullptr;
    int (*unmap)(int domain, int fd, void* memory, size_t bytes) = nullptr;

private:
    explicit Driver(void* library);
};

}  // namespace basalt::rpc
