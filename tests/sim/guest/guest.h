// What scenarios are written with. It shares nothing with the real DSP library.
#pragma once

#include "request.h"

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using Vector = int __attribute__((vector_size(128)));

// A scenario is an exported function. What it writes to `reply` goes back to the test.
#define SCENARIO(name)                                                                           \
    extern "C" [[gnu::visibility("default")]] void name([[maybe_unused]] const Request& request, \
                                                        [[maybe_unused]] u32* reply)

extern "C" {
void* memalign(u32 alignment, u32 size);
void* calloc(u32 count, u32 size);
void free(void* address);
void* memcpy(void* to, const void* from, u32 size);
void* memset(void* to, int value, u32 size);
int qurt_thread_create(u32* id, void* attributes, void (*entry)(void*), void* argument);
int qurt_thread_join(u32 id, int* status);
void qurt_thread_exit(int status);
u32 qurt_thread_get_id();
int qurt_thread_get_priority(u32 id);
int qurt_futex_wait(volatile void* address, int value);
int qurt_futex_wake(volatile void* address, int count);
void qurt_sleep(u64 microseconds);
int qurt_hvx_get_units();
int qurt_hvx_lock(int mode);
int qurt_hvx_unlock();
int qurt_mem_cache_clean(const volatile void* address, u32 size, int operation, int cache);
void* HAP_mmap(void* address, int size, int protection, int flags, u32 descriptor, long offset);
int HAP_munmap(void* address, int size);
int HAP_power_set(void* client, void* request);
[[gnu::weak]] void* HAP_mmap2(void* address, u32 size, int protection, int flags, u32 descriptor, long offset);
[[gnu::weak]] void HAP_debug_v2(int level, const char* file, int line, const char* format, ...);
[[gnu::weak]] int compute_resource_query_VTCM(u32 id, u32* total, u32* layout, u32* available, u32* available_layout);
[[gnu::weak]] int compute_resource_attr_init(void* attribute);
[[gnu::weak]] int compute_resource_attr_set_vtcm_param_v2(void* attribute, u32 size, u32 min_page, u32 min_size);
[[gnu::weak]] int compute_resource_attr_get_vtcm_ptr_v2(void* attribute, u8** address, u32* size);
[[gnu::weak]] u32 compute_resource_acquire(void* attribute, u32 timeout);
}

enum CacheOperation { kFlush, kInvalidate, kFlushInvalidate, kFlushInvalidateAll = 4 };

inline u32 address_of(const volatile void* pointer) { return reinterpret_cast<u32>(pointer); }

// Accesses that the compiler can neither drop nor reason about.
inline u32 load_word(const void* address) {
    u32 value = 0;
    asm volatile("%0 = memw(%1)" : "=r"(value) : "r"(address) : "memory");
    return value;
}

inline void store_word(const void* address, u32 value) {
    asm volatile("memw(%0) = %1" : : "r"(address), "r"(value) : "memory");
}

inline u8* allocate(u32 size) { return static_cast<u8*>(memalign(128, size)); }

inline u8* map_shared(const Request& request, int protection = 3) {
    return static_cast<u8*>(HAP_mmap(nullptr, kSharedSize, protection, 0, request.shared_buffer, 0));
}

inline u8* acquire_vtcm(u32 size = 128 << 10, u32 min_page = 0) {
    u32 attribute[64];
    u8* address = nullptr;
    compute_resource_attr_init(attribute);
    compute_resource_attr_set_vtcm_param_v2(attribute, size, min_page, size);
    if (compute_resource_acquire(attribute, 0)) compute_resource_attr_get_vtcm_ptr_v2(attribute, &address, &size);
    return address;
}

inline u32 start_thread(void (*entry)(void*), void* argument, u32 stack_size = 4096) {
    u32 attributes[32] = {0x706c6568, 0x7265};  // "helper"
    attributes[4] = 100 << 16 | 0xff << 8;
    attributes[5] = 0xfffeU << 16 | 0xff << 8;
    attributes[6] = stack_size;
    attributes[7] = address_of(allocate(stack_size));
    u32 id = 0;
    qurt_thread_create(&id, attributes, entry, argument);
    return id;
}

inline void pause() { asm volatile("pause(#10)" ::: "memory"); }

struct alignas(32) Descriptor {
    static constexpr u32 kRectangular = 1 << 24;
    static constexpr u32 kBypass = 3 << 28;
    static constexpr u32 kOrdered = 1 << 30;
    static constexpr u32 kDone = 1U << 31;

    static Descriptor linear(void* to, const void* from, u32 size, u32 flags = kBypass) {
        return {{0, size | flags, address_of(from), address_of(to)}};
    }
    static Descriptor rectangle(void* to, u32 to_stride, const void* from, u32 from_stride, u32 width, u32 rows) {
        return {{0, kRectangular | kBypass, address_of(from), address_of(to), 0, rows << 16 | width,
                 to_stride << 16 | from_stride}};
    }

    bool is_done() const { return load_word(&words[1]) & kDone; }

    u32 words[8];
};

inline void dma_start(void* descriptor) { asm volatile("release(%0):at\n dmstart(%0)" : : "r"(descriptor) : "memory"); }

inline void dma_link(Descriptor& tail, Descriptor& descriptor) {
    asm volatile("release(%1):at\n dmlink(%0, %1)" : : "r"(&tail), "r"(&descriptor) : "memory");
}

inline u32 dma_poll() {
    u32 status = 0;
    asm volatile("%0 = dmpoll" : "=r"(status) : : "memory");
    return status;
}

inline u32 dma_wait() {
    u32 status = 0;
    asm volatile("%0 = dmwait" : "=r"(status) : : "memory");
    return status;
}

inline void transfer(Descriptor descriptor) {
    dma_start(&descriptor);
    dma_wait();
}
