// The heap, string functions and the compiler's helpers.
#include <cmath>

#include "sim/os/system_calls.h"

namespace sim {
namespace {

constexpr u32 kMallocAlignment = 8;
constexpr u32 kLargestAllocation = 1 << 30;
constexpr u32 kCopiedBytesPerCycle = 8;

// Each allocation is a region of its own, so an overrun or a use after free meets unmapped addresses.
// It is no better aligned than was asked.
u32 allocate(Call& call, u32 alignment, u64 size) {
    if (!std::has_single_bit(alignment) || alignment > kLargestAllocation || size > kLargestAllocation) return 0;
    const u32 padding = std::max(alignment, kMallocAlignment) % kPageSize;
    Region* region = call.memory.map(
        {.name = "a heap allocation", .size = static_cast<u32>(padding + size), .alignment = alignment});
    if (!region) return 0;
    fill_with_junk(region->host, region->size);
    call.process.resources.allocations[region->base + padding] = region;
    return region->base + padding;
}

u64 release(Call& call) {
    const u32 address = call.word(0);
    if (address == 0) return 0;
    const auto allocation = call.process.resources.allocations.extract(address);
    if (!allocation) fault("bad system call", "free of {:#010x}, which is not allocated", address);
    call.memory.unmap(*allocation.mapped());
    return 0;
}

// The caller has checked that the range is mapped, so a wild size never reaches the host's allocator.
u32 write_bytes(Call& call, u32 address, const std::vector<u8>& bytes) {
    call.memory.write(address, bytes.data(), bytes.size());
    call.thread.cpu.spin.has_stored = true;
    call.thread.cpu.clock += bytes.size() / kCopiedBytesPerCycle;
    return address;
}

u32 fill(Call& call, u32 address, u8 value, u32 size) {
    if (size != 0) call.memory.region_for(address, size, Access::write);
    return write_bytes(call, address, std::vector<u8>(size, value));
}

std::vector<u8> read_bytes(Call& call, u32 address, u32 size) {
    if (size != 0) call.memory.region_for(address, size, Access::read);
    std::vector<u8> bytes(size);
    call.memory.read(address, bytes.data(), size);
    return bytes;
}

u64 copy(Call& call) { return write_bytes(call, call.word(0), read_bytes(call, call.word(1), call.word(2))); }

u64 compare(Call& call) {
    const auto order = read_bytes(call, call.word(0), call.word(2)) <=> read_bytes(call, call.word(1), call.word(2));
    return (order > 0) - (order < 0);
}

template <class T>
T argument(const Call& call, u32 index) {
    if constexpr (sizeof(T) == 8) {
        return std::bit_cast<T>(call.pair(2 * index));
    } else {
        return std::bit_cast<T>(call.word(index));
    }
}

// The wider type holds the one quotient that overflows.
template <class T, bool wants_remainder>
u64 divide(Call& call) {
    const __int128 dividend = argument<T>(call, 0);
    const __int128 divisor = argument<T>(call, 1);
    if (divisor == 0) fault("division by zero", "the dividend is {:#x}", argument<T>(call, 0));
    return static_cast<u64>(wants_remainder ? dividend % divisor : dividend / divisor);
}

template <class T>
void define_division(SystemCalls& calls, std::string_view mode) {
    calls.add(fmt::format("__hexagon_div{}3", mode), divide<T, false>);
    calls.add(fmt::format("__hexagon_mod{}3", mode), divide<T, true>);
    calls.add(fmt::format("__hexagon_udiv{}3", mode), divide<std::make_unsigned_t<T>, false>);
    calls.add(fmt::format("__hexagon_umod{}3", mode), divide<std::make_unsigned_t<T>, true>);
}

u64 returned(float value) { return std::bit_cast<u32>(value); }
u64 returned(double value) { return std::bit_cast<u64>(value); }

}  // namespace

void define_c_library(SystemCalls& calls) {
    for (const std::string prefix : {"", "__wrap_"}) {
        calls.add(prefix + "memalign", [](Call& call) -> u64 { return allocate(call, call.word(0), call.word(1)); });
        calls.add(prefix + "malloc", [](Call& call) -> u64 { return allocate(call, kMallocAlignment, call.word(0)); });
        calls.add(prefix + "calloc", [](Call& call) -> u64 {
            const u64 size = u64{call.word(0)} * call.word(1);
            const u32 address = allocate(call, kMallocAlignment, size);
            return address ? fill(call, address, 0, size) : 0;
        });
        calls.add(prefix + "free", release);
    }

    for (const char* name : {"memcpy", "memmove", "__hexagon_memcpy_likely_aligned_min32bytes_mult8bytes"}) {
        calls.add(name, copy);
    }
    calls.add("memset", [](Call& call) -> u64 { return fill(call, call.word(0), call.word(1), call.word(2)); });
    calls.add("memcmp", compare);
    calls.add("strlen", [](Call& call) -> u64 { return call.memory.read_string(call.word(0)).size(); });
    calls.add("abort", [](Call&) -> u64 { fault("abort", "the library gave up"); });

    define_division<s32>(calls, "si");
    define_division<s64>(calls, "di");
    calls.add("__hexagon_divsf3",
              [](Call& call) { return returned(argument<float>(call, 0) / argument<float>(call, 1)); });
    calls.add("__hexagon_divdf3",
              [](Call& call) { return returned(argument<double>(call, 0) / argument<double>(call, 1)); });
    calls.add("sqrtf", [](Call& call) { return returned(std::sqrt(argument<float>(call, 0))); });
    calls.add("floorf", [](Call& call) { return returned(std::floor(argument<float>(call, 0))); });
}

}  // namespace sim
