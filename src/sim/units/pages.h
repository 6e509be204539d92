// Zeroed host memory that costs nothing until it is touched.
#pragma once

#include <sys/mman.h>

#include <memory>
#include <new>

#include "sim/types.h"

namespace sim {

inline constexpr u32 kPageSize = 4096;

struct UnmapPages {
    size_t size;
    void operator()(u8* pages) const { munmap(pages, size); }
};

using Pages = std::unique_ptr<u8, UnmapPages>;

inline Pages allocate_pages(size_t size) {
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return {static_cast<u8*>(pages), {size}};
}

}  // namespace sim
