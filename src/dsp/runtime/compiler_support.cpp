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

template <class Move>
void in_widest_units(uintptr_t address_bits, size_t bytes, Move move) {
    const auto in_units = [&]<class Unit>(Unit unit) {
        if ((address_bits | bytes) % sizeof unit != 0) return false;
#pragma clang loop unroll(disable)
        for (size_t i = 0; i < bytes / sizeof unit; ++i) move(unit, i);
        return true;
    };
    static_cast<void>(in_units(uint64_t{}) || in_units(uint32_t{}) || in_units(uint8_t{}));
}

}  // namespace

extern "C" {

uint32_t __hexagon_udivsi3(uint32_t value, uint32_t divisor) { return divide(value, divisor).quotient; }
uint32_t __hexagon_umodsi3(uint32_t value, uint32_t divisor) { return divide(value, divisor).remainder; }

// These two serve small structures only: tensors move by DMA.
void* memcpy(void* to, const void* from, size_t bytes) {
    in_widest_units(reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from), bytes,
                    [=]<class Unit>(Unit, size_t i) { static_cast<Unit*>(to)[i] = static_cast<const Unit*>(from)[i]; });
    return to;
}

void* memset(void* to, int value, size_t bytes) {
    const uint64_t pattern = static_cast<uint8_t>(value) * uint64_t{0x0101010101010101};
    in_widest_units(reinterpret_cast<uintptr_t>(to), bytes,
                    [=]<class Unit>(Unit, size_t i) { static_cast<Unit*>(to)[i] = static_cast<Unit>(pattern); });
    return to;
}

void* __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(void* to, const void* from, size_t bytes) {
    return memcpy(to, from, bytes);
}
}
