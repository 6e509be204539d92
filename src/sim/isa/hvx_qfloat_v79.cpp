// HVX qfloat arithmetic from v79, whose operands and results have hidden bits.
#include "sim/isa/hvx.h"
#include "sim/units/qfloat_v79.h"

namespace sim::isa {
namespace {

using namespace qfloat::v79;

// What stands in for the hidden bits of an IEEE operand is never looked at.
template <class Format>
constexpr Arg hidden_of(Arg operand) {
    return Format::kHasHiddenBits ? hidden(operand.value) : operand;
}

template <class Format>
constexpr Number read(u32 bits, u32 hidden_bits, Rt usr) {
    return Format::unpack(bits, hidden_bits, flushes_denormals(usr));
}

// Binds a step of (result, hidden, u, hidden, v, hidden, USR).
template <class U, class V>
Step binary(const Table& table, const Step& step, int result, Arg u, Arg v) {
    return step(result, hidden(result), u, hidden_of<U>(u), v, hidden_of<V>(v), float_mode(table));
}

template <class Result, class U, class V, s32 negation>
constexpr Step kSum =
    lanewise([](Result::Bits u, Result::Bits u_hidden, Result::Bits v, Result::Bits v_hidden, Rt usr) {
        return sum<Result>(read<U>(u, u_hidden, usr), read<V>(v, v_hidden, usr).negated_if(negation));
    });

template <class Result, class U, class V>
constexpr Step kProduct =
    lanewise([](Result::Bits u, Result::Bits u_hidden, Result::Bits v, Result::Bits v_hidden, Rt usr) {
        return product<Result, Result>(read<U>(u, u_hidden, usr), read<V>(v, v_hidden, usr));
    });

template <class Result, class U, class V>
void define_sums(Table& table, const std::string& suffix) {
    table.add("V6_vadd_" + suffix, binary<U, V>(table, kSum<Result, U, V, 0>, 0, 1, 2));
    table.add("V6_vsub_" + suffix, binary<U, V>(table, kSum<Result, U, V, -1>, 0, 1, 2));
}

template <class Result, class U, class V>
void define_product(Table& table, const char* name, const char* name_by_scalar = nullptr) {
    table.add(name, binary<U, V>(table, kProduct<Result, U, V>, 0, 1, 2));
    if (name_by_scalar) {
        table.add(name_by_scalar, {kSplat<u32>(temp(), 2), binary<U, V>(table, kProduct<Result, U, V>, 0, 1, temp())});
    }
}

template <class U, class V>
void define_widening_product(Table& table, const char* name) {
    constexpr Step kOfOneHalf = lanewise([](Word u, Word u_hidden, Word v, Word v_hidden, Rt half) {
        const s32 i = half.bits;
        return product<Qf32, Hf>(U::unpack(u.uh(i), u_hidden.uh(i), false), V::unpack(v.uh(i), v_hidden.uh(i), false));
    });
    const auto of_half = [&](int i) {
        return kOfOneHalf(i, hidden(i), 2, hidden_of<U>(2), 3, hidden_of<V>(3), imm(i));
    };
    table.add(name, {of_half(0), of_half(1)});
}

template <class Result>
constexpr Step kNarrowPair = lanewise([](u32 low, u32 low_hidden, u32 high, u32 high_hidden) {
    return join<u16>(to_ieee<Result, Qf32>(low, low_hidden), to_ieee<Result, Qf32>(high, high_hidden));
});

constexpr Step kToHalf = lanewise([](u16 u, u16 u_hidden) { return to_ieee<Hf, Qf16>(u, u_hidden); });

// The operand is negated if its sign AND `by_sign`, XOR `always`, is set.
template <class Result, class From>
constexpr Step kNormalise = lanewise([](From::Bits bits, From::Bits hidden_bits, Rt usr, Rt by_sign, Rt always) {
    const Number u = read<From>(bits, hidden_bits, usr);
    return normalised<Result>(u.negated_if((u.sign & by_sign.bits) ^ always.bits));
});

template <class Result, class From>
void define_unary(Table& table, const std::string& result, const std::string& from) {
    const auto add = [&](const char* stem, s32 by_sign, s32 always) {
        table.add(fmt::format("V6_{}_{}_{}", stem, result, from),
                  kNormalise<Result, From>(0, hidden(0), 1, hidden_of<From>(1), float_mode(table), imm(by_sign),
                                           imm(always)));
    };
    add("vconv", 0, 0);
    add("vabs", -1, 0);
    add("vneg", 0, -1);
    constexpr Step kLog2 = lanewise(
        [](From::Bits u, From::Bits u_hidden) { return integer_log2<From>(From::unpack(u, u_hidden, false)); });
    table.add("V6_vilog2_" + from, kLog2(0, 1, hidden_of<From>(1)));
}

void define_v81(Table& table) {
    table.add("V6_vsub_sf_mix", binary<Sf, Qf32>(table, kSum<Qf32, Sf, Qf32, -1>, 0, 1, 2));
    table.add("V6_vsub_hf_mix", binary<Hf, Qf16>(table, kSum<Qf16, Hf, Qf16, -1>, 0, 1, 2));
    define_unary<Qf32, Sf>(table, "qf32", "sf");
    define_unary<Qf32, Qf32>(table, "qf32", "qf32");
    define_unary<Qf16, Hf>(table, "qf16", "hf");
    define_unary<Qf16, Qf16>(table, "qf16", "qf16");
    table.add("V6_vconv_bf_qf32", kNarrowPair<Bf>(0, 1, hidden(1), 2, hidden(2)));

    constexpr Step kFromF8 =
        lanewise([](u16 u) { return std::pair(F8::to_half(even<u8>(u)), F8::to_half(odd<u8>(u))); });
    const auto normalise = [](int i) {
        return kNormalise<Qf16, Hf>(i, hidden(i), temp(i), temp(i), imm(0), imm(0), imm(0));
    };
    table.add("V6_vconv_qf16_f8", {kFromF8(temp(0), temp(1), 2), normalise(0), normalise(1)});
    table.add("V6_vconv_f8_qf16",
              {kToHalf(temp(), 1, hidden(1)), lanewise([](u16 u) { return F8::from_half(u); })(0, temp())});
}

}  // namespace

void define_hvx_qfloat_v79(Table& table) {
    if (!table.chip().has_hidden_qfloat_bits()) return;
    define_sums<Qf32, Qf32, Qf32>(table, "qf32");
    define_sums<Qf32, Qf32, Sf>(table, "qf32_mix");
    define_sums<Qf32, Sf, Sf>(table, "sf");
    define_sums<Qf16, Qf16, Qf16>(table, "qf16");
    define_sums<Qf16, Qf16, Hf>(table, "qf16_mix");
    define_sums<Qf16, Hf, Hf>(table, "hf");

    define_product<Qf32, Qf32, Qf32>(table, "V6_vmpy_qf32");
    define_product<Qf32, Sf, Sf>(table, "V6_vmpy_qf32_sf", "V6_vmpy_rt_sf");
    define_product<Qf16, Qf16, Qf16>(table, "V6_vmpy_qf16");
    define_product<Qf16, Qf16, Hf>(table, "V6_vmpy_qf16_mix_hf", "V6_vmpy_rt_qf16");
    define_product<Qf16, Hf, Hf>(table, "V6_vmpy_qf16_hf", "V6_vmpy_rt_hf");
    define_widening_product<Qf16, Qf16>(table, "V6_vmpy_qf32_qf16");
    define_widening_product<Qf16, Hf>(table, "V6_vmpy_qf32_mix_hf");
    define_widening_product<Hf, Hf>(table, "V6_vmpy_qf32_hf");

    table.add("V6_vconv_sf_qf32",
              lanewise([](u32 u, u32 u_hidden) { return to_ieee<Sf, Qf32>(u, u_hidden); })(0, 1, hidden(1)));
    table.add("V6_vconv_hf_qf16", kToHalf(0, 1, hidden(1)));
    table.add("V6_vconv_hf_qf32", kNarrowPair<Hf>(0, 1, hidden(1), 2, hidden(2)));
    if (table.chip().architecture >= 0x81) define_v81(table);
}

}  // namespace sim::isa
