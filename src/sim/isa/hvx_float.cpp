// HVX floating point: qfloat arithmetic, conversions and comparisons.
#include "sim/isa/hvx.h"
#include "sim/units/qfloat.h"

namespace sim::isa {
namespace {

using namespace qfloat;

template <class Result, class U, class V>
void define_sums(Table& table, const std::string& suffix) {
    using Bits = Result::Bits;
    table.add("V6_vadd_" + suffix, lanewise([](Bits u, Bits v) { return add<Result, U, V>(u, v); }));
    table.add("V6_vsub_" + suffix, lanewise([](Bits u, Bits v) { return subtract<Result, U, V>(u, v); }));
}

template <class Result, class U, class V>
constexpr Step kMultiply = lanewise([](Result::Bits u, Result::Bits v) { return multiply<Result, U, V>(u, v); });

template <class U, class V>
constexpr Step kMultiplyWidening = lanewise([](Word u, Word v) {
    return std::pair(multiply<Qf32, U, V>(u.uh(0), v.uh(0)), multiply<Qf32, U, V>(u.uh(1), v.uh(1)));
});

template <class Format>
void define_order(Table& table, const std::string& name) {
    using Bits = Format::Bits;
    add_comparison(table, "V6_vgt" + name, lanewise([](Bits u, Bits v) { return Format::rank(u) > Format::rank(v); }));
    table.add("V6_vmax_" + name,
              lanewise([](Bits u, Bits v) { return Format::strict_rank(u) > Format::strict_rank(v) ? u : v; }));
    table.add("V6_vmin_" + name,
              lanewise([](Bits u, Bits v) { return Format::strict_rank(u) < Format::strict_rank(v) ? u : v; }));
}

}  // namespace

void define_hvx_float(Table& table) {
    define_sums<Qf32, Qf32, Qf32>(table, "qf32");
    define_sums<Qf32, Qf32, Sf>(table, "qf32_mix");
    define_sums<Qf32, Sf, Sf>(table, "sf");
    define_sums<Qf16, Qf16, Qf16>(table, "qf16");
    define_sums<Qf16, Qf16, Hf>(table, "qf16_mix");
    define_sums<Qf16, Hf, Hf>(table, "hf");

    table.add("V6_vmpy_qf32", kMultiply<Qf32, Qf32, Qf32>);
    table.add("V6_vmpy_qf32_sf", kMultiply<Qf32, Sf, Sf>);
    table.add("V6_vmpy_qf16", kMultiply<Qf16, Qf16, Qf16>);
    table.add("V6_vmpy_qf16_mix_hf", kMultiply<Qf16, Qf16, Hf>);
    table.add("V6_vmpy_qf16_hf", kMultiply<Qf16, Hf, Hf>);
    table.add("V6_vmpy_qf32_qf16", kMultiplyWidening<Qf16, Qf16>);
    table.add("V6_vmpy_qf32_mix_hf", kMultiplyWidening<Qf16, Hf>);
    table.add("V6_vmpy_qf32_hf", kMultiplyWidening<Hf, Hf>);

    table.add("V6_vconv_sf_qf32", lanewise([](u32 u) { return to_ieee<Sf, Qf32>(u); }));
    table.add("V6_vconv_hf_qf16", lanewise([](u16 u) { return to_ieee<Hf, Qf16>(u); }));
    table.add("V6_vconv_hf_qf32",
              lanewise([](u32 low, u32 high) { return join<u16>(to_ieee<Hf, Qf32>(low), to_ieee<Hf, Qf32>(high)); }));
    table.add("V6_vconv_sf_w", lanewise([](s32 u) { return std::bit_cast<u32>(static_cast<float>(u)); }));
    table.add("V6_vconv_hf_h", lanewise([](s16 u) { return u == 0 ? 0 : Hf::round(u, 0); }));
    table.add("V6_vconv_w_sf", lanewise([](u32 u) { return to_integer<Sf>(u); }));
    table.add("V6_vconv_h_hf", lanewise([](u16 u) { return to_integer<Hf>(u); }));

    define_order<Sf>(table, "sf");
    define_order<Hf>(table, "hf");

    // They assemble, but phones have been seen to answer them with zeros.
    table.forbid(
        "V6_v{add,sub,mpy}_{hf_hf,sf_hf,sf_sf,sf_bf} V6_vmpy_{hf_hf,sf_hf,sf_bf}_acc V6_vdmpy_sf_hf{,_acc} "
        "V6_v{abs,fneg,fmax,fmin}_{hf,sf} V6_vassign_fp V6_vcvt_{b,ub,h,uh,sf}_hf V6_vcvt_hf_{b,ub,h,uh,sf} "
        "V6_vcvt_bf_sf V6_v{max,min}_bf V6_vgtbf{,_and,_or,_xor}",
        "IEEE HVX arithmetic");
}

}  // namespace sim::isa
