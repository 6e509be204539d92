// What we import from the DSP's operating system. A missing strong import fails the load; a missing weak one is null.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace basalt::hw {

struct RemoteBuffer {
    void* data;
    uint32_t bytes;
};

struct alignas(8) ThreadAttributes {
    std::array<char, 16> name{};
    uint8_t tcb_partition = 0;
    uint8_t affinity = 0xff;
    uint16_t priority = 0;
    uint8_t reserved = 0;
    uint8_t bus_priority = 0xff;
    uint16_t timetest_id = 0xfffe;
    uint32_t stack_bytes = 0;
    void* stack = nullptr;
    std::array<std::byte, 96> rest{};
};
static_assert(sizeof(ThreadAttributes) == 128 && offsetof(ThreadAttributes, stack) == 28);

struct alignas(8) ResourceAttributes {
    std::array<std::byte, 256> opaque{};
};

struct VtcmPages {
    struct Run {
        uint32_t page_bytes, pages;
    };
    uint32_t block_bytes;
    uint32_t run_count;
    std::array<Run, 8> runs;
};

struct alignas(8) PowerRequest {
    std::array<uint8_t, 120> bytes{};
};

// For memory above 4 GB.
union MemoryRequest {
    static constexpr uint8_t kMap = 3;
    static constexpr uint8_t kUnmap = 4;

    std::array<uint64_t, 7> zeroed{};
    struct {
        uint8_t kind;
        uint64_t hint, bytes;
        uint32_t protection, flags;
        int32_t fd;
        uint64_t offset, address;
    } map;
    struct {
        uint8_t kind;
        uint64_t address, bytes;
    } unmap;
};
static_assert(sizeof(MemoryRequest) == 56 && offsetof(MemoryRequest, map.address) == 48);

inline constexpr int kHvxMode128 = 1;
inline constexpr int kReadWrite = 3;

#pragma GCC visibility push(default)
extern "C" {

void* memalign(size_t alignment, size_t bytes);
void free(void* memory);

int qurt_thread_create(uint32_t* id, ThreadAttributes* attributes, void (*entry)(void*), void* argument);
int qurt_thread_join(uint32_t id, int* status);
void qurt_thread_exit(int status);
uint32_t qurt_thread_get_id();
int qurt_thread_get_priority(uint32_t id);
int qurt_futex_wait(void* word, uint32_t while_equal_to);
int qurt_futex_wake(void* word, int threads);

int qurt_hvx_get_units();
int qurt_hvx_lock(int mode);
int qurt_hvx_unlock();

void* HAP_mmap(void* address, int bytes, int protection, int flags, int fd, long offset);
int HAP_munmap(void* address, int bytes);
[[gnu::weak]] int HAP_mem_request(MemoryRequest* request);
int HAP_power_set(void* client, PowerRequest* request);

[[gnu::weak]] int compute_resource_query_VTCM(uint32_t application, uint32_t* total_bytes, VtcmPages* total,
                                              uint32_t* available_bytes, VtcmPages* available);
[[gnu::weak]] int compute_resource_attr_init(ResourceAttributes* attributes);
[[gnu::weak]] int compute_resource_attr_set_vtcm_param_v2(ResourceAttributes* attributes, uint32_t bytes,
                                                          uint32_t least_page_bytes, uint32_t least_bytes);
[[gnu::weak]] uint32_t compute_resource_acquire(ResourceAttributes* attributes, uint32_t timeout_us);
[[gnu::weak]] int compute_resource_attr_get_vtcm_ptr_v2(ResourceAttributes* attributes, void** base, uint32_t* bytes);
[[gnu::weak]] int compute_resource_release(uint32_t context);
}
#pragma GCC visibility pop

}  // namespace basalt::hw
