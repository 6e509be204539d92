// Loads and stores: every data type in every addressing mode.
#include "sim/isa/common.h"
#include "sim/isa/table.h"

namespace sim::isa {
namespace {

// An addressing mode applied to an instruction's operands.
struct Address {
    Arg base;
    Arg offset;
    int operand_count;
    Definition steps;  // which compute the address or update the base register
};

// Where an instruction has its address, and how much it moves.
struct Layout {
    int updated;  // the result operand for the base register
    int first;    // the address's first operand
    int size;
};

// A modifier register holds a buffer's length, and may hold an increment and the log of an alignment.
constexpr Step kWrapAround = compute([](u32 pointer, u32 increment, u32 modifier, u32 start) {
    const u32 length = field(modifier, 16, 0);
    const u32 alignment = field(modifier, 27, 24);
    const bool is_aligned_buffer = alignment != 0 || length < 4;
    if (is_aligned_buffer) start = pointer & ~((4U << alignment) - 1);
    const u32 end = is_aligned_buffer ? start | length : start + length;
    const u32 next = pointer + increment;
    return next >= end ? next - length : next < start ? next + length : next;
});

constexpr Step kIncrementOf = compute([](u32 modifier, u32 size) {
    return sign_extend<11>(field(modifier, 31, 28) << 7 | field(modifier, 23, 17)) * size;
});

constexpr Step kReverseLowHalf = compute([](Word s) { return join<u16>(__builtin_bitreverse16(s.uh(0)), s.uh(1)); });

constexpr Arg kAddressPart = temp(0);
constexpr Arg kData = temp(1);

Address base_and_offset(Layout at) { return {at.first, at.first + 1, 2, {}}; }
Address absolute(Layout at) { return {at.first, imm(0), 1, {}}; }
Address global(Layout at) { return {control(kGp), at.first, 1, {}}; }
Address absolute_set(Layout at) { return {at.first, imm(0), 1, kMove(at.updated, at.first)}; }
Address post_increment(Layout at) { return {at.first, imm(0), 2, kAdd(at.updated, at.first, at.first + 1)}; }
Address indexed(Layout at) { return {at.first, kAddressPart, 3, kShiftLeft(kAddressPart, at.first + 1, at.first + 2)}; }
Address scaled(Layout at) { return {kAddressPart, at.first + 2, 3, kShiftLeft(kAddressPart, at.first, at.first + 1)}; }

Address bit_reversed(Layout at) {
    const Step update = kAdd(at.updated, at.first, at.first + 1);
    return {kAddressPart, imm(0), 2, {kReverseLowHalf(kAddressPart, at.first), update}};
}

Address circular(Layout at) {
    const int modifier = at.first + 2;
    return {at.first, imm(0), 3, kWrapAround(at.updated, at.first, at.first + 1, modifier, circular_start(modifier))};
}

Address circular_by_modifier(Layout at) {
    const int modifier = at.first + 1;
    const Step update = kWrapAround(at.updated, at.first, kAddressPart, modifier, circular_start(modifier));
    return {at.first, imm(0), 2, {kIncrementOf(kAddressPart, modifier, imm(at.size)), update}};
}

// In a name, "{0}" stands for the data type.
struct Mode {
    Address (*apply)(Layout);
    bool updates_base;
    bool serves_all_types;
    const char* load;
    const char* store;
    const char* conditional_load = nullptr;
    const char* conditional_store = nullptr;
};

constexpr Mode kModes[] = {
    {base_and_offset, false, true, "L2_load{0}_io", "S2_store{0}_io", "L2_pload{0}?_io"},
    {post_increment, true, true, "L2_load{0}_pi L2_load{0}_pr", "S2_store{0}_pi S2_store{0}_pr", "L2_pload{0}?_pi",
     "S2_pstore{0}?_pi"},
    {bit_reversed, true, true, "L2_load{0}_pbr", "S2_store{0}_pbr"},
    {circular, true, true, "L2_load{0}_pci", "S2_store{0}_pci"},
    {circular_by_modifier, true, true, "L2_load{0}_pcr", "S2_store{0}_pcr"},
    {absolute_set, true, true, "L4_load{0}_ap", "S4_store{0}_ap"},
    {scaled, false, true, "L4_load{0}_ur", "S4_store{0}_ur"},
    {indexed, false, false, "L4_load{0}_rr", "S4_store{0}_rr", "L4_pload{0}?_rr", "S4_pstore{0}?_rr"},
    {absolute, false, false, "PS_load{0}abs", "PS_store{0}abs", "L4_pload{0}?_abs", "S4_pstore{0}?_abs"},
    {global, false, false, "L2_load{0}gp", "S2_store{0}gp"},
};

std::string spell(const char* pattern, std::string_view type) { return fmt::format(fmt::runtime(pattern), type); }

template <class T>
void define_load(Table& table, std::string_view type) {
    for (const Mode& mode : kModes) {
        Address address = mode.apply({.updated = 1, .first = 1 + mode.updates_base, .size = sizeof(T)});
        address.steps.prepend(kLoad<T>(0, address.base, address.offset));
        table.add(spell(mode.load, type), address.steps);
        if (mode.conditional_load) table.add_conditional(spell(mode.conditional_load, type), address.steps);
    }
}

// A load whose data passes through `finish`, which may also take the old value of the destination.
template <class T>
void define_reshaping_load(Table& table, std::string_view type, const Step& finish) {
    const bool takes_old_value = finish.operand_count == 3;
    for (const Mode& mode : kModes) {
        if (!mode.serves_all_types) continue;
        const int results = 1 + mode.updates_base;
        Address address = mode.apply({.updated = 1, .first = results + takes_old_value, .size = sizeof(T)});
        address.steps.prepend(takes_old_value ? finish(0, kData, results) : finish(0, kData));
        address.steps.prepend(kLoad<T>(kData, address.base, address.offset));
        table.add(spell(mode.load, type), address.steps);
    }
}

template <class Byte, size_t count>
constexpr Step kWidenBytes = compute([](std::array<Byte, 4> bytes) {
    std::array<s16, count> halves;
    std::copy_n(bytes.begin(), count, halves.begin());
    return halves;
});

template <class T>
constexpr Step kShiftIn = compute([](T data, u64 old) { return old >> kBits<T> | u64{data} << (64 - kBits<T>); });

void define_store(Table& table, const std::string& type, int size, const Step& store) {
    for (const Mode& mode : kModes) {
        Address address = mode.apply({.updated = 0, .first = mode.updates_base, .size = size});
        const Arg data = mode.updates_base + address.operand_count;
        address.steps.prepend(store(address.base, address.offset, type.ends_with("new") ? dot_new(data) : data));
        table.add(spell(mode.store, type), address.steps);
        if (mode.conditional_store) table.add_conditional(spell(mode.conditional_store, type), address.steps);
        if (mode.apply != base_and_offset) continue;
        // These two pairs arrived in different versions of the architecture.
        table.add("S2_pstore" + type + "t_io", address.steps.when({.sense = true, .is_new = false}));
        table.add("S2_pstore" + type + "f_io", address.steps.when({.sense = false, .is_new = false}));
        table.add("S4_pstore" + type + "tnew_io", address.steps.when({.sense = true, .is_new = true}));
        table.add("S4_pstore" + type + "fnew_io", address.steps.when({.sense = false, .is_new = true}));
    }
}

template <class T>
void define_narrow_stores(Table& table, const std::string& type, char memop_type) {
    define_store(table, type, sizeof(T), kStore<T>);
    define_store(table, type + "new", sizeof(T), kStore<T>);
    table.add("S4_storei" + type + "_io", kStore<T>);
    table.add_conditional("S4_storei" + type + "?_io", kStore<T>);

    constexpr Step kSetBit = compute([](u32 x, u32 bit) { return x | 1U << bit; });
    constexpr Step kClearBit = compute([](u32 x, u32 bit) { return x & ~(1U << bit); });
    for (const auto& [name, operation] : {std::pair("{,i}add", kAdd),
                                          {"{,i}sub", kSubtract},
                                          {"and", kAnd},
                                          {"or", kOr},
                                          {"iand", kClearBit},
                                          {"ior", kSetBit}}) {
        table.add(fmt::format("L4_{}_memop{}_io", name, memop_type),
                  {kLoad<T>(temp(0), 0, 1), operation(temp(1), temp(0), 2), kStore<T>(0, 1, temp(1))});
    }
}

template <class T>
void define_atomics(Table& table, const std::string& load, const std::string& store) {
    constexpr Step kReserve = access([](Cpu& cpu, u32 address) { cpu.memory.reserve(cpu.id, address); });
    table.add(load + "_aq", kLoad<T>(0, 1, imm(0)));
    table.add(load + "_locked", {kLoad<T>(0, 1, imm(0)), kReserve(1)});
    table.add(store + "_rl_{at,st}_vi", kStore<T>(0, imm(0), 1));
    table.add(store + "_locked", access([](Cpu& cpu, u32 address, T value) {
                  cpu.memory.region_for(address, sizeof(T), Access::write);
                  const bool is_reserved = cpu.memory.take_reservation(cpu.id, address);
                  if (is_reserved) cpu.store(address, value);
                  return is_reserved;
              }));
}

void add_returns(Table& table, const char* plain, const std::string& conditional, const Definition& leave) {
    table.add(plain, leave);
    table.add(conditional + "_t", leave.when({.sense = true, .is_new = false}));
    table.add(conditional + "_f", leave.when({.sense = false, .is_new = false}));
    table.add(conditional + "_tnew_{pt,pnt}", leave.when({.sense = true, .is_new = true}));
    table.add(conditional + "_fnew_{pt,pnt}", leave.when({.sense = false, .is_new = true}));
}

// With the usual registers as operands, LLVM leaves them out and gives the instruction another name.
void define_frames(Table& table) {
    const Arg sp = general(kSp);
    const Arg fp = general(kFp);
    table.add("S2_allocframe", kPushFrame(0, fp, 1, 2, fp));
    table.add("S6_allocframe_to_raw", kPushFrame(sp, fp, sp, 0, fp));
    table.add("L2_deallocframe", kPopFrame(0, sp, 1));
    table.add("L6_deallocframe_map_to_raw", kPopFrame(fp, sp, fp));
    add_returns(table, "L4_return", "L4_return", {kPopFrame(0, sp, 1), kJumpToLink(dot_new(0))});
    add_returns(table, "L6_return_map_to_raw", "L4_return_map_to_raw",
                {kPopFrame(fp, sp, fp), kJumpToLink(dot_new(fp))});
}

}  // namespace

void define_loads_and_stores(Table& table) {
    define_load<s8>(table, "rb");
    define_load<u8>(table, "rub");
    define_load<s16>(table, "rh");
    define_load<u16>(table, "ruh");
    define_load<u32>(table, "ri");
    define_load<u64>(table, "rd");
    define_reshaping_load<u16>(table, "bsw2", kWidenBytes<s8, 2>);
    define_reshaping_load<u16>(table, "bzw2", kWidenBytes<u8, 2>);
    define_reshaping_load<u32>(table, "bsw4", kWidenBytes<s8, 4>);
    define_reshaping_load<u32>(table, "bzw4", kWidenBytes<u8, 4>);
    define_reshaping_load<u8>(table, "alignb", kShiftIn<u8>);
    define_reshaping_load<u16>(table, "alignh", kShiftIn<u16>);

    define_narrow_stores<u8>(table, "rb", 'b');
    define_narrow_stores<u16>(table, "rh", 'h');
    define_narrow_stores<u32>(table, "ri", 'w');
    define_store(table, "rd", 8, kStore<u64>);
    define_store(table, "rf", 2,
                 access([](Cpu& cpu, u32 base, u32 offset, u32 t) { cpu.store(base + offset, odd<u16>(t)); }));

    define_atomics<u32>(table, "L2_loadw", "S2_storew");
    define_atomics<u64>(table, "L4_loadd", "S4_stored");
    define_frames(table);
}

}  // namespace sim::isa
