#include "sim/units/descriptor.h"

#include <array>

namespace sim {
namespace {

constexpr u32 kDone = 1U << 31;
constexpr u32 kNarrowType = 0;
constexpr u32 kWideType = 9;
constexpr u32 kExtendedType = 10;

using Words = std::array<u32, 8>;

void require(bool holds, u32 address, std::string_view complaint) {
    if (!holds) fault("bad DMA descriptor", "{:#010x} {}", address, complaint);
}

// The engine shares the core's view of a descriptor, and may write to it.
void fetch_words(Memory& memory, u32 address, u32 size, Words& words) {
    require(address % size == 0, address, size == 16 ? "is not aligned to 16 bytes" : "is not aligned to 32 bytes");
    std::memcpy(words.data(), memory.region_for(address, size, Access::write, "the DMA engine").at(address), size);
}

void decode_linear(const Words& words, Descriptor& descriptor) {
    const u32 length = field(words[1], 23, 0);
    descriptor.source = {words[2], length, 1, length};
    descriptor.destination = {words[3], length, 1, length};
}

void decode_narrow(const Words& words, Descriptor& descriptor) {
    require(field(words[1], 23, 0) == 0, descriptor.address, "is 2D but has a length");
    const u32 width = field(words[5], 15, 0);
    const u32 rows = field(words[5], 31, 16);
    descriptor.source = {words[2], width, rows, field(words[6], 15, 0)};
    descriptor.destination = {words[3], width, rows, field(words[6], 31, 16)};
}

void decode_wide(const Words& words, Descriptor& descriptor) {
    const u32 width = field(words[5], 23, 0);
    const u32 rows = field(words[6], 7, 0) << 8 | field(words[5], 31, 24);
    descriptor.source = {u64{field(words[4], 15, 8)} << 32 | words[2], width, rows, field(words[6], 31, 8)};
    descriptor.destination = {u64{field(words[4], 23, 16)} << 32 | words[3], width, rows, field(words[1], 23, 0)};
}

void decode_rectangular(const Words& words, const Chip& chip, Descriptor& descriptor) {
    const u32 type = field(words[4], 7, 0);
    require(type == kNarrowType || type == kWideType || type == kExtendedType, descriptor.address,
            "has an unknown type");
    require(type != kWideType || chip.has_wide_dma(), descriptor.address, "is wide 2D, which needs v75");
    require(type != kExtendedType || chip.has_extended_addresses(), descriptor.address,
            "has extended addresses, which need v81");
    require(words[4] >> (type == kExtendedType ? 24 : 8) == 0 && words[7] == 0, descriptor.address,
            "has reserved bits set");
    (type == kNarrowType ? decode_narrow : decode_wide)(words, descriptor);
}

void check_rows(Rows& rows, u32 address) {
    require(rows.width != 0 && rows.count != 0, address, "moves no bytes");
    require(rows.stride != 0 || rows.count == 1, address, "has stride 0, which means 2^16 or 2^24, not broadcast");
    if (rows.stride == 0) rows.stride = rows.width;
    require(rows.width <= rows.stride, address, "has a width above its stride");
}

}  // namespace

bool Rows::overlaps(const Rows& other) const {
    if (other.address >= address + extent() || address >= other.address + other.extent()) return false;
    if (other.count > count) return other.overlaps(*this);
    for (u32 row = 0; row < other.count; ++row) {
        if (overlaps(other.start_of(row), other.width)) return true;
    }
    return false;
}

Descriptor Descriptor::fetch(Memory& memory, const Chip& chip, u32 address) {
    Words words{};
    fetch_words(memory, address, 16, words);
    const u32 control = words[1];
    const u32 format = field(control, 25, 24);
    require(!(control & kDone), address, "is already marked done");
    require(format <= 1, address, "has an unknown format");
    require(field(control, 27, 26) == 0, address, "asks for compression");

    Descriptor descriptor{};
    descriptor.address = address;
    descriptor.size = format == 0 ? 16 : 32;
    descriptor.next = words[0];
    descriptor.destination_bypasses_cache = field(control, 28, 28);
    descriptor.source_bypasses_cache = field(control, 29, 29);
    descriptor.is_ordered = field(control, 30, 30);
    if (format == 0) {
        decode_linear(words, descriptor);
    } else {
        fetch_words(memory, address, 32, words);
        decode_rectangular(words, chip, descriptor);
    }
    check_rows(descriptor.source, address);
    check_rows(descriptor.destination, address);
    require(!descriptor.source.overlaps(descriptor.destination), address, "copies onto its own source");
    return descriptor;
}

// Hardware rewrites the other fields as it goes, so junk in them exposes a guest that reuses one unrefilled.
void Descriptor::mark_done(Memory& memory) const {
    u8* bytes = memory.region_near(address).at(address);
    bytes[kControlOffset + 3] |= kDone >> 24;
    fill_with_junk(bytes + 8, size - 8);
}

}  // namespace sim
