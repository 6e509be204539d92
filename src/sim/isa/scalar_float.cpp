// IEEE single and double precision, rounded to nearest. No status flags are kept.
#include "sim/isa/common.h"
#include "sim/isa/float.h"
#include "sim/isa/table.h"

namespace sim::isa {
namespace {

// A NaN loses to any number, and -0 is below +0.
template <class F>
BitsOf<F> choose(F s, F t, bool larger) {
    if (std::isnan(s) || std::isnan(t)) return result(std::isnan(s) ? t : s);
    const bool is_s_larger = s == t ? std::signbit(t) : s > t;
    return result(is_s_larger == larger ? s : t);
}

template <class F>
bool is_in_classes(F value, u32 classes) {
    constexpr std::array kClasses = {FP_ZERO, FP_NORMAL, FP_SUBNORMAL, FP_INFINITE, FP_NAN};
    return classes >> (std::ranges::find(kClasses, std::fpclassify(value)) - kClasses.begin()) & 1;
}

// Ten bits give a number from 2^-6 up to 2^10.
template <class F>
F make_constant(u32 bits) {
    return std::bit_cast<F>((BitsOf<F>{kBias<F> - 6} << kFractionBits<F>)+(BitsOf<F>{bits} << (kFractionBits<F> - 6)));
}

template <class I, class F>
I to_integer(F whole) {
    using Limits = std::numeric_limits<I>;
    if (std::isnan(whole)) return static_cast<I>(-1);
    if (whole <= static_cast<F>(Limits::min())) return Limits::min();
    return whole >= static_cast<F>(Limits::max()) ? Limits::max() : static_cast<I>(whole);
}

template <class F, class I>
void define_conversions(Table& table, std::string_view format, std::string_view integer) {
    table.add(fmt::format("F2_conv_{}2{}", integer, format), compute([](I s) { return static_cast<F>(s); }));
    table.add(fmt::format("F2_conv_{}2{}", format, integer), compute([](F s) { return to_integer<I>(std::rint(s)); }));
    table.add(fmt::format("F2_conv_{}2{}_chop", format, integer), compute([](F s) { return to_integer<I>(s); }));
}

template <class F>
void define_format(Table& table, const std::string& format) {
    const std::string prefix = "F2_" + format;
    table.add(prefix + "add", compute([](F s, F t) { return result(s + t); }));
    table.add(prefix + "sub", compute([](F s, F t) { return result(s - t); }));
    table.add(prefix + "max", compute([](F s, F t) { return choose(s, t, true); }));
    table.add(prefix + "min", compute([](F s, F t) { return choose(s, t, false); }));
    table.add(prefix + "cmpeq", kEqual<F>);
    table.add(prefix + "cmpgt", kGreater<F>);
    table.add(prefix + "cmpge", compute([](F s, F t) { return s >= t; }));
    table.add(prefix + "cmpuo", compute([](F s, F t) { return std::isunordered(s, t); }));
    table.add(prefix + "class", compute([](F s, u32 classes) { return is_in_classes(s, classes); }));
    table.add(prefix + "imm_p", compute([](u32 bits) { return make_constant<F>(bits); }));
    table.add(prefix + "imm_n", compute([](u32 bits) { return -make_constant<F>(bits); }));
    define_conversions<F, s32>(table, format, "w");
    define_conversions<F, u32>(table, format, "uw");
    define_conversions<F, s64>(table, format, "d");
    define_conversions<F, u64>(table, format, "ud");
}

}  // namespace

void define_float(Table& table) {
    define_format<float>(table, "sf");
    define_format<double>(table, "df");
    table.add("F2_conv_sf2df", compute([](float s) { return result<double>(s); }));
    table.add("F2_conv_df2sf", compute([](double s) { return result(static_cast<float>(s)); }));
    table.add("F2_sfmpy", compute([](float s, float t) { return result(s * t); }));
    table.add("F2_sffma", compute([](float x, float s, float t) { return result(std::fma(s, t, x)); }));
    table.add("F2_sffms", compute([](float x, float s, float t) { return result(std::fma(-s, t, x)); }));
}

}  // namespace sim::isa
