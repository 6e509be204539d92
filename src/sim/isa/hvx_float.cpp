// HVX instructions on IEEE values: integer conversions and comparisons.
#include "sim/isa/hvx.h"
#include "sim/units/qfloat.h"

namespace sim::isa {
namespace {

using namespace qfloat;

// Until v81, NaNs are simply the numbers beyond infinity.
template <class Format>
void define_order(Table& table, const std::string& name) {
    using Bits = Format::Bits;
    add_comparison(table, "V6_vgt" + name, lanewise([](Bits u, Bits v) { return Format::rank(u) > Format::rank(v); }));
    table.add("V6_vmax_" + name,
              lanewise([](Bits u, Bits v) { return Format::strict_rank(u) > Format::strict_rank(v) ? u : v; }));
    table.add("V6_vmin_" + name,
              lanewise([](Bits u, Bits v) { return Format::strict_rank(u) < Format::strict_rank(v) ? u : v; }));
}

template <class Format>
constexpr s32 rank_in_mode(u32 bits, Rt usr) {
    return Format::rank(std::is_same_v<Format, Sf> && flushes_denormals(usr) ? Format::flushed(bits) : bits);
}

// Any NaN gives a NaN, of the winning sign if either has it.
template <class Format, bool wants_larger>
constexpr Step kExtreme = lanewise([](Format::Bits u, Format::Bits v) -> u32 {
    const auto is_winning_nan = [](u32 bits) {
        return Format::is_nan(bits) && (Format::sign_of(bits) == 0) == wants_larger;
    };
    if (is_winning_nan(u) || is_winning_nan(v)) return wants_larger ? Format::kMagnitudeMask : ~0U;
    if (Format::is_nan(u) || Format::is_nan(v)) return wants_larger ? ~0U : Format::kMagnitudeMask;
    return (Format::strict_rank(u) > Format::strict_rank(v)) == wants_larger ? u : v;
});

template <class Format, class Compare>
constexpr Step kCompareNumbers = lanewise([](Format::Bits u, Format::Bits v, Rt usr) {
    return !Format::is_nan(u) && !Format::is_nan(v) &&
           Compare{}(rank_in_mode<Format>(u, usr), rank_in_mode<Format>(v, usr));
});

template <class Format>
void define_order_of_v81(Table& table, const std::string& name) {
    add_comparison(table, "V6_vgt" + name, kCompareNumbers<Format, std::greater<>>(0, 1, 2, float_mode(table)));
    add_comparison(table, "V6_veq" + name, kCompareNumbers<Format, std::equal_to<>>(0, 1, 2, float_mode(table)));
    table.add("V6_vmax_" + name, kExtreme<Format, true>);
    table.add("V6_vmin_" + name, kExtreme<Format, false>);
}

}  // namespace

void define_hvx_float(Table& table) {
    table.add("V6_vconv_sf_w", lanewise([](s32 u) { return std::bit_cast<u32>(static_cast<float>(u)); }));
    table.add("V6_vconv_hf_h", lanewise([](s16 u) { return u == 0 ? 0 : Hf::round(u, 0); }));
    table.add("V6_vconv_w_sf", lanewise([](u32 u) { return to_integer<Sf>(u); }));
    table.add("V6_vconv_h_hf", lanewise([](u16 u) { return to_integer<Hf>(u); }));

    if (table.chip().architecture < 0x81) {
        define_order<Sf>(table, "sf");
        define_order<Hf>(table, "hf");
    } else {
        define_order_of_v81<Sf>(table, "sf");
        define_order_of_v81<Hf>(table, "hf");
        table.add("V6_vconv_h_hf_rnd", lanewise([](u16 u) { return to_integer<Hf, true>(u); }));
    }

    // They assemble, but phones have been seen to answer them with zeros.
    table.forbid(
        "V6_v{add,sub,mpy}_{hf_hf,sf_hf,sf_sf,sf_bf} V6_vmpy_{hf_hf,sf_hf,sf_bf}_acc V6_vdmpy_sf_hf{,_acc} "
        "V6_v{abs,fneg,fmax,fmin}_{hf,sf} V6_vassign_fp V6_vcvt_{b,ub,h,uh,sf}_hf V6_vcvt_hf_{b,ub,h,uh,sf} "
        "V6_vcvt_bf_sf V6_v{max,min}_bf V6_vgtbf{,_and,_or,_xor}",
        "IEEE HVX arithmetic");
}

}  // namespace sim::isa
