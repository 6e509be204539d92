// Shifts, bit fields and bit counts.
#include "sim/isa/common.h"
#include "sim/isa/table.h"

namespace sim::isa {
namespace {

template <class T>
constexpr Step kLeft = compute([](T s, u32 t) { return shift_left(s, sign_extend<7>(t)); });
template <class T>
constexpr Step kRight = compute([](T s, u32 t) { return shift_left(s, -sign_extend<7>(t)); });

// Adds a shift, and its forms that combine the result with the destination.
void add_shift(Table& table, const std::string& name, const Step& shift, std::string_view xor_suffix) {
    const bool is_pair = shift.sizes[0] == 8;
    table.add(name, shift);
    table.add(name + "_acc", accumulating(is_pair ? kAddPair : kAdd, shift));
    table.add(name + "_nac", accumulating(is_pair ? kSubtractPair : kSubtract, shift));
    table.add(name + "_and", accumulating(is_pair ? kAndPair : kAnd, shift));
    table.add(name + "_or", accumulating(is_pair ? kOrPair : kOr, shift));
    if (!xor_suffix.empty()) table.add(name + std::string(xor_suffix), accumulating(is_pair ? kXorPair : kXor, shift));
}

template <class S>
void define_shifts(Table& table, const std::string& size, std::string_view xor_by_register) {
    using U = std::make_unsigned_t<S>;
    add_shift(table, "S2_asl_i_" + size, kLeft<S>, "_xacc");
    add_shift(table, "S2_asr_i_" + size, kRight<S>, "");
    add_shift(table, "S2_lsr_i_" + size, kRight<U>, "_xacc");
    add_shift(table, "S6_rol_i_" + size, compute([](U s, s32 t) { return std::rotl(s, t); }), "_xacc");
    add_shift(table, "S2_asl_r_" + size, kLeft<S>, xor_by_register);
    add_shift(table, "S2_asr_r_" + size, kRight<S>, xor_by_register);
    add_shift(table, "S2_lsl_r_" + size, kLeft<U>, xor_by_register);
    add_shift(table, "S2_lsr_r_" + size, kRight<U>, xor_by_register);
    table.add("S2_asr_i_" + size + "_rnd", compute([](S s, u32 t) { return S((s >> t >> 1) + (s >> t & 1)); }));
}

s32 shift_left_saturating(s32 value, s32 amount) { return saturate<s32>(shift_left<s64>(value, std::min(amount, 32))); }

void define_compound_shifts(Table& table) {
    table.add("S4_lsli", kLeft<u32>);
    table.add("S2_asl_{i,r}_r_sat", compute([](s32 s, u32 t) { return shift_left_saturating(s, sign_extend<7>(t)); }));
    table.add("S2_asr_r_r_sat", compute([](s32 s, u32 t) { return shift_left_saturating(s, -sign_extend<7>(t)); }));
    table.add("S2_addasl_rrri", compute([](u32 t, u32 s, u32 shift) { return t + (s << shift); }));
    for (const auto& [name, combine] : {std::pair("add", kAdd), {"sub", kSubtract}, {"and", kAnd}, {"or", kOr}}) {
        table.add(fmt::format("S4_{}i_asl_ri", name), accumulating(combine, kShiftLeft));
        table.add(fmt::format("S4_{}i_lsr_ri", name), accumulating(combine, kRight<u32>));
    }
}

constexpr u64 low_bits(u32 width) { return (u64{1} << width) - 1; }

// A register pair can name a field: its width in the high word, its offset in the low one.
constexpr u32 width_in(u64 pair) { return odd<u32>(pair) % 64; }
constexpr s32 offset_in(u64 pair) { return sign_extend<7>(pair); }

template <class T>
T extract(std::make_unsigned_t<T> source, u32 width, s32 offset) {
    const u64 bits = shift_left<u64>(source, -offset) & low_bits(width);
    const u64 sign = std::is_signed_v<T> ? u64{1} << width >> 1 : 0;
    return static_cast<T>((bits ^ sign) - sign);
}

template <class T>
T insert(T into, T source, u32 width, s32 offset) {
    if (offset < 0) return 0;
    return static_cast<T>((into & ~(low_bits(width) << offset)) | (source & low_bits(width)) << offset);
}

template <class T>
void define_extract(Table& table, const std::string& name) {
    table.add(name, compute([](T s, u32 width, s32 offset) { return extract<T>(s, width, offset); }));
    table.add(name + "_rp", compute([](T s, u64 t) { return extract<T>(s, width_in(t), offset_in(t)); }));
}

template <class T>
void define_insert(Table& table, const std::string& name) {
    table.add(name, compute([](T x, T s, u32 width, s32 offset) { return insert(x, s, width, offset); }));
    table.add(name + "_rp", compute([](T x, T s, u64 t) { return insert(x, s, width_in(t), offset_in(t)); }));
}

void define_fields(Table& table) {
    define_extract<u32>(table, "S2_extractu");
    define_extract<u64>(table, "S2_extractup");
    define_extract<s32>(table, "S4_extract");
    define_extract<s64>(table, "S4_extractp");
    define_insert<u32>(table, "S2_insert");
    define_insert<u64>(table, "S2_insertp");
    table.add("S2_mask", compute([](u32 width, u32 offset) { return u32(low_bits(width) << offset); }));
    table.add("A4_bitsplit{,i}", compute([](u32 s, u32 t) { return join<u32>(s & low_bits(t % 32), s >> t % 32); }));

    constexpr Step kTableIndex = compute([](u32 x, u32 s, u32 width, s32 offset, s32 scale) {
        return insert(x, extract<u32>(s, width, offset + scale), width, scale);
    });
    for (const int scale : {0, 1, 2, 3}) {
        table.add(fmt::format("S2_tableidx{}", "bhwd"[scale]), kTableIndex(0, 1, 2, 3, 4, imm(scale)));
    }
}

u32 bit(u32 number) { return shift_left(1U, sign_extend<7>(number)); }

void define_single_bits(Table& table) {
    table.add("S2_setbit_{i,r}", compute([](u32 s, u32 t) { return s | bit(t); }));
    table.add("S2_clrbit_{i,r}", compute([](u32 s, u32 t) { return s & ~bit(t); }));
    table.add("S2_togglebit_{i,r}", compute([](u32 s, u32 t) { return s ^ bit(t); }));
    table.add("S2_tstbit_{i,r}", compute([](u32 s, u32 t) { return (s & bit(t)) != 0; }));
    table.add("S4_ntstbit_{i,r}", compute([](u32 s, u32 t) { return (s & bit(t)) == 0; }));
}

template <class S>
void define_counts(Table& table, const std::string& p, const char* normalise, const char* parity) {
    using U = std::make_unsigned_t<S>;
    table.add("S2_cl0" + p, compute([](U s) { return std::countl_zero(s); }));
    table.add("S2_cl1" + p, compute([](U s) { return std::countl_one(s); }));
    table.add("S2_ct0" + p, compute([](U s) { return std::countr_zero(s); }));
    table.add("S2_ct1" + p, compute([](U s) { return std::countr_one(s); }));
    table.add("S2_clb" + p, compute([](S s) { return leading_sign_bits(s); }));
    table.add("S4_clb" + p + "addi", compute([](S s, s32 t) { return leading_sign_bits(s) + t; }));
    table.add(normalise, compute([](S s) { return s == 0 ? 0 : leading_sign_bits(s) - 1; }));
    table.add(parity, compute([](U s, U t) { return std::popcount(s & t) & 1; }));
}

// Where bit i goes when the two words of a pair are interleaved.
constexpr int interleaved(int i) { return i % 32 * 2 + i / 32; }

void define_bit_orders(Table& table) {
    table.add("S5_popcountp", compute([](u64 s) { return std::popcount(s); }));
    table.add("S2_brev", compute([](u32 s) { return __builtin_bitreverse32(s); }));
    table.add("S2_brevp", compute([](u64 s) { return __builtin_bitreverse64(s); }));
    table.add("S2_lfsp", compute([](u64 s, u64 t) { return s >> 1 | u64(std::popcount(s & t)) << 63; }));
    table.add("S2_interleave", compute([](u64 s) {
                  u64 result = 0;
                  for (int i = 0; i < 64; ++i) result |= (s >> i & 1) << interleaved(i);
                  return result;
              }));
    table.add("S2_deinterleave", compute([](u64 s) {
                  u64 result = 0;
                  for (int i = 0; i < 64; ++i) result |= (s >> interleaved(i) & 1) << i;
                  return result;
              }));
}

}  // namespace

void define_bits(Table& table) {
    define_shifts<s32>(table, "r", "");
    define_shifts<s64>(table, "p", "_xor");
    define_compound_shifts(table);
    define_fields(table);
    define_single_bits(table);
    define_counts<s32>(table, "", "S2_clbnorm", "S4_parity");
    define_counts<s64>(table, "p", "S4_clbpnorm", "S2_parityp");
    define_bit_orders(table);
}

}  // namespace sim::isa
