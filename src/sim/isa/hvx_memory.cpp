// HVX loads, stores, gathers and scatters.
#include "sim/isa/hvx.h"

namespace sim::isa {
namespace {

using Bytes = Vector<u8>;

constexpr int kVectorShift = std::countr_zero(kVectorSize);

// An aligned access ignores the low bits of its address.
constexpr u32 aligned(u32 address) { return address & ~(kVectorSize - 1); }

constexpr Step kLoadAligned =
    access([](Cpu& cpu, u32 base, u32 offset) { return cpu.memory.load<Bytes>(aligned(base + offset)); });

constexpr Step kLoadUnaligned = access([](Cpu& cpu, u32 base, u32 offset) {
    Bytes data;
    cpu.memory.read(base + offset, data.data(), kVectorSize);
    return data;
});

constexpr Step kStoreAligned =
    access([](Cpu& cpu, u32 base, u32 offset, const Bytes& data) { cpu.store(aligned(base + offset), data); });

constexpr Step kStoreUnaligned = access([](Cpu& cpu, u32 base, u32 offset, const Bytes& data) {
    cpu.spin.has_stored = true;
    cpu.memory.write(base + offset, data.data(), kVectorSize);
});

// Only the enabled bytes count as written.
constexpr Step kStoreMasked = access([](Cpu& cpu, u32 base, u32 offset, const Bytes& data, const Bytes& mask) {
    const u32 address = aligned(base + offset);
    cpu.spin.has_stored = true;
    if (cpu.memory.is_ready_to_write(address)) {
        u8* bytes = cpu.memory.writable(address, kVectorSize);
        for (u32 i = 0; i < kVectorSize; ++i) bytes[i] = (data[i] & mask[i]) | (bytes[i] & ~mask[i]);
        return;
    }
    for (u32 start = 0, end = 0; start < kVectorSize; start = end) {
        while (end < kVectorSize && mask[end] == mask[start]) ++end;
        if (mask[start]) cpu.memory.write(address + start, &data[start], end - start);
    }
});

// An immediate counts vectors, and a modifier register bytes.
struct Mode {
    const char* suffix;
    bool updates_base;
};

constexpr Mode kModes[] = {{"_ai", false}, {"_pi", true}, {"_ppu", true}};

// `updated` is the result operand for the base register, and `first` the address's first operand.
template <class MakeAccess>
Definition addressed(Mode mode, int updated, int first, MakeAccess make_access) {
    const Arg amount = shifted(first + 1, kVectorShift);
    Definition definition = make_access(first, mode.updates_base ? imm(0) : amount);
    if (mode.updates_base) definition.steps.push_back(kAdd(updated, first, amount));
    return definition;
}

void add_with_predicated(Table& table, const std::string& stem, Mode mode, const Definition& definition) {
    table.add(stem + mode.suffix, definition);
    table.add(stem + "_pred" + mode.suffix, definition.when({.sense = true, .is_new = false}));
    table.add(stem + "_npred" + mode.suffix, definition.when({.sense = false, .is_new = false}));
}

void define_loads(Table& table, Mode mode) {
    const auto load = [=](const Step& step) {
        return addressed(mode, 1, 1 + mode.updates_base, [&](Arg base, Arg offset) { return step(0, base, offset); });
    };
    add_with_predicated(table, "V6_vL32b{,_nt}", mode, load(kLoadAligned));
    add_with_predicated(table, "V6_vL32b{,_nt}_cur", mode, load(kLoadAligned.forwarded(Forwarding::current)));
    add_with_predicated(table, "V6_vL32b{,_nt}_tmp", mode, load(kLoadAligned.forwarded(Forwarding::temporary)));
    table.add(std::string("V6_vL32Ub") + mode.suffix, load(kLoadUnaligned));
}

void define_stores(Table& table, Mode mode) {
    const int first = mode.updates_base;
    const auto store = [=](const Step& step, auto... data) {
        return addressed(mode, 0, first, [&](Arg base, Arg offset) { return step(base, offset, data...); });
    };
    add_with_predicated(table, "V6_vS32b{,_nt}", mode, store(kStoreAligned, first + 2));
    add_with_predicated(table, "V6_vS32b{,_nt}_new", mode, store(kStoreAligned, dot_new(first + 2)));
    add_with_predicated(table, "V6_vS32Ub", mode, store(kStoreUnaligned, first + 2));

    const auto store_masked = [=](Arg mask) {
        return addressed(mode, 0, first + 1,
                         [=](Arg base, Arg offset) { return kStoreMasked(base, offset, first + 3, mask); });
    };
    Definition inverted = store_masked(temp());
    inverted.prepend(kVectorNot(temp(), first));
    table.add(std::string("V6_vS32b{,_nt}_qpred") + mode.suffix, store_masked(first));
    table.add(std::string("V6_vS32b{,_nt}_nqpred") + mode.suffix, inverted);

    constexpr Step kRequireVtcm = access([](u32 base, u32 offset) {
        if (base + offset < kVtcmBase)
            fault("gather or scatter outside VTCM", "its store goes to {:#010x}", base + offset);
    });
    Definition of_gather = store(kStoreMasked, dot_new(gathered(0)), dot_new(gathered(1)));
    of_gather.prepend(store(kRequireVtcm).steps[0]);
    table.add(fmt::format("V6_vS32b_new{}:VTMP", mode.suffix), of_gather);
    // Scatters are complete at once, so their release has nothing to wait for.
    table.add(std::string("V6_vS32b_srls") + mode.suffix, store(kRequireVtcm));
}

// Calls visit(lane, address) for each lane that falls within the region. `last` is the region's length less one.
template <class T, class Offset, class Visit>
void for_each_element(Cpu& cpu, u32 base, u32 last, Offset offset_of, Visit visit) {
    constexpr u32 kLowBits = sizeof(T) - 1;
    base &= ~kLowBits;
    last |= kLowBits;
    const Region& region = cpu.memory.region_near(base);
    if (base < kVtcmBase || !region.holds(base, u64{last} + 1)) {
        fault("gather or scatter outside VTCM", "its region is {} bytes at {:#010x}", u64{last} + 1, base);
    }
    const u32 page_size = cpu.machine.chip.vtcm_page_size;
    if ((base - kVtcmBase) / page_size != (base + last - kVtcmBase) / page_size) {
        fault("gather or scatter across a page", "its region is {} bytes at {:#010x}", last + 1, base);
    }
    for (u32 lane = 0; lane < kVectorSize / sizeof(T); ++lane) {
        const u32 offset = offset_of(lane);
        if (offset <= last) visit(lane, base + (offset & ~kLowBits));
    }
}

// Halfwords with word offsets take them from the low and the high register in turn; otherwise both are the same.
template <class T, class Offset>
auto offsets_in(const Vector<Offset>& low, const Vector<Offset>& high) {
    return [&](u32 lane) { return sizeof(T) == sizeof(Offset) ? low[lane] : (lane % 2 ? high : low)[lane / 2]; };
}

template <class T, class Offset>
constexpr Step kGather = access(
    [](Cpu& cpu, const Vector<T>& enabled, u32 base, u32 last, const Vector<Offset>& low, const Vector<Offset>& high) {
        std::pair<Vector<T>, Vector<T>> data_and_mask{};
        for_each_element<T>(cpu, base, last, offsets_in<T, Offset>(low, high), [&](u32 lane, u32 address) {
            if (enabled[lane]) data_and_mask.first[lane] = cpu.memory.load<T>(address);
            data_and_mask.second[lane] = enabled[lane];
        });
        return data_and_mask;
    });

template <class T, class Offset>
constexpr Step kScatter = access([](Cpu& cpu, const Vector<T>& enabled, u32 base, u32 last, const Vector<Offset>& low,
                                    const Vector<Offset>& high, const Vector<T>& data, bool adds) {
    for_each_element<T>(cpu, base, last, offsets_in<T, Offset>(low, high), [&](u32 lane, u32 address) {
        if (!enabled[lane]) return;
        const T old = cpu.memory.load<T>(address);
        const T value = adds ? old + data[lane] : data[lane];
        cpu.store<T>(address, (value & enabled[lane]) | (old & ~enabled[lane]));
    });
});

template <class T, class Offset>
void define_gather_and_scatter(Table& table, const std::string& suffix) {
    constexpr int kHigh = sizeof(T) == sizeof(Offset) ? 2 : 3;
    const Step enable_all = kSplat<u32>(temp(), imm(-1));
    const Step& gather = kGather<T, Offset>;
    const Step& scatter = kScatter<T, Offset>;
    table.add("V6_vgatherm" + suffix, {enable_all, gather(gathered(0), gathered(1), temp(), 0, 1, 2, kHigh)});
    table.add("V6_vgatherm" + suffix + "q", gather(gathered(0), gathered(1), 0, 1, 2, 3, kHigh + 1));
    table.add("V6_vscatterm" + suffix, {enable_all, scatter(temp(), 0, 1, 2, kHigh, kHigh + 1, imm(false))});
    table.add("V6_vscatterm" + suffix + "_add", {enable_all, scatter(temp(), 0, 1, 2, kHigh, kHigh + 1, imm(true))});
    table.add("V6_vscatterm" + suffix + "q", scatter(0, 1, 2, 3, kHigh + 1, kHigh + 2, imm(false)));
}

}  // namespace

void define_hvx_memory(Table& table) {
    for (const Mode mode : kModes) {
        define_loads(table, mode);
        define_stores(table, mode);
    }
    define_gather_and_scatter<u32, u32>(table, "w");
    define_gather_and_scatter<u16, u16>(table, "h");
    define_gather_and_scatter<u16, u32>(table, "hw");
}

}  // namespace sim::isa
