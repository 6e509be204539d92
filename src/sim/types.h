// Integer names and bit fields, as short as the manuals' own.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace sim {

static_assert(std::endian::native == std::endian::little, "guest memory is read in place");

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

constexpr u32 field(u32 word, int high, int low) { return (word >> low) & (~0U >> (31 - high + low)); }

constexpr u64 round_up(u64 value, u64 multiple) { return (value + multiple - 1) / multiple * multiple; }

}  // namespace sim
