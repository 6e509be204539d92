// The helpers that clang calls. Devices export them too, but each import is one more way to fail to load.
#include <bit>
#include <cstddef>
#include <cstdint>

namespace {

struct Division {
    uint32_t quotient, remainder;
};

// One step for each bit of the quotient, which is usually short.
Division divide(uint32_t value, uint32_t divisor) {
    if (std::has_single_bit(divisor)) return {value >> std::countr_zero(divisor), value & (divisor - 1)};
    Division result{0, value};
    for (int shift = std::countl_zero(divisor) - std::countl_zero(value); shift >= 0; --shift) {
        if (result.remainder >= divisor << shift) {
            result.remainder -= divisor << shift;
            result.quotient |= 1U << shift;
        }
    }
    return result;
}

}  // namespace

extern "C" {

uint32_t __hexagon_udivsi3(uint32_t value, uint32_t divisor) { return divide(value, divisor).quotient; }
uint32_t __hexagon_umodsi3(uint32_t value, uint32_t divisor) { return divide(value, divisor).remainder; }

// These two serve small structures only: tensors move by DMA.
void* memcpy(void* to, const void* from, size_t bytes) {
    if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from) | bytes) % sizeof(uint32_t) == 0) {
        for (size_t i = 0; i < bytes / 4; ++i) static_cast<uint32_t*>(to)[i] = static_cast<const uint32_t*>(from)[i];
    } else {
        for (size_t i = 0; i < bytes; ++i) static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
    }
    return to;
}

void* memset(void* to, int value, size_t bytes) {
    if ((reinterpret_cast<uintptr_t>(to) | bytes) % sizeof(uint32_t) == 0) {
        for (size_t i = 0; i < bytes / 4; ++i)
            static_cast<uint32_t*>(to)[i] = static_cast<uint8_t>(value) * 0x01010101U;
    } else {
        for (size_t i = 0; i < bytes; ++i) static_cast<char*>(to)[i] = static_cast<char>(value);
    }
    return to;
}

void* __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(void* to, const void* from, size_t bytes) {
    return memcpy(to, from, bytes);
}
}
