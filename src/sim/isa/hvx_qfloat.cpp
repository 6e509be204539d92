// HVX qfloat arithmetic up to v75.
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

}  // namespace

void define_hvx_qfloat(Table& table) {
    if (table.chip().has_hidden_qfloat_bits()) return;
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
}

}  // namespace sim::isa
