// The steps from which compilers build division, square roots and double-precision multiplication.
#include "sim/isa/float.h"
#include "sim/isa/table.h"

namespace sim::isa {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Operands moved to where Newton's iteration is safe, a first guess, and the power of two that undoes the move.
struct Prepared {
    float numerator;
    float denominator;
    float guess;
    s8 scale = 0;
};

// Guesses have eight bits, which suit the middle of the interval that the operand's leading bits select.
u32 guess_bits(u32 exponent, double fraction) {
    return (exponent & 0xff) << 23 | u32(std::lrint((fraction - 1) * 256)) << 15;
}

float guess_reciprocal(float value) {
    const u32 bits = std::bit_cast<u32>(value);
    const u32 interval = field(bits, 22, 16);
    // The chip's table rounds two near-ties the other way.
    const double middle = 1 + (interval + (interval == 112 ? 0.49 : interval == 127 ? 0.51 : 0.5)) / 128;
    return std::copysign(std::bit_cast<float>(guess_bits(253 - biased_exponent(value), 2 / middle) | 1), value);
}

float guess_reciprocal_root(float value) {
    const u32 bits = std::bit_cast<u32>(value);
    const double middle = (1 + (field(bits, 22, 17) + 0.5) / 64) * (field(bits, 23, 23) ? 1 : 2);
    return std::bit_cast<float>(guess_bits(126 - ((biased_exponent(value) - 127) >> 1), 2 / std::sqrt(middle)));
}

Prepared prepare_division(float n, float d) {
    if (std::isnan(n / d)) return {kNan, kNan, kNan};
    if (n == 0 || d == 0 || std::isinf(n) || std::isinf(d)) return {n / d, 1, 1};

    const auto scaled = [=](int n_shift, int d_shift, s8 scale) -> Prepared {
        return {std::ldexp(n, n_shift), std::ldexp(d, d_shift), guess_reciprocal(std::ldexp(d, d_shift)), scale};
    };
    const int quotient_exponent = biased_exponent(n) - biased_exponent(d) + kBias<float>;
    if (quotient_exponent <= 23) return scaled(64, -64, -128);
    if (quotient_exponent > 230) return scaled(-32, 32, 64);
    if (biased_exponent(n) <= 25) return scaled(64, 64, 0);
    if (biased_exponent(d) <= 1) return scaled(32, 32, 0);
    if (biased_exponent(d) > 252) return scaled(-32, -32, 0);
    return scaled(0, 0, 0);
}

Prepared prepare_root(float value) {
    if (std::isnan(value) || value < 0) return {kNan, 1, kNan};
    if (std::isinf(value)) return {-kInfinity, 1, -kInfinity};
    if (value == 0) return {value, 1, 1};
    const bool is_tiny = biased_exponent(value) <= 24;
    const float moved = is_tiny ? std::ldexp(value, 64) : value;
    return {moved, 1, guess_reciprocal_root(moved), s8(is_tiny ? -32 : 0)};
}

// Creates no infinity or NaN of its own, and leaves x alone if the product is zero.
u32 fma_for_library(float x, float s, float t) {
    if (x == 0 && s * 1.0 * t == 0) return result(x);
    const float sum = std::fma(s, t, x);
    const bool has_infinite_input = std::isinf(x) || std::isinf(s) || std::isinf(t);
    if (std::isinf(x) && std::isinf(s * 1.0 * t) && std::isnan(sum)) return 0;
    return result(sum) - (std::isinf(sum) && !has_infinite_input);
}

// The sum is rounded to odd in double precision, so that only the final rounding counts.
u32 fma_then_scale(float x, float s, float t, s8 scale) {
    const double product = double{s} * t;
    if (x == 0 && product == 0) return result(x);
    double sum = product + x;
    const double part = sum - product;
    const double error = (product - (sum - part)) + (x - part);
    if (std::isfinite(sum) && error != 0 && std::bit_cast<u64>(sum) % 2 == 0)
        sum = std::nextafter(sum, error * kInfinity);
    return result(static_cast<float>(std::ldexp(sum, scale)));
}

// The top 21 bits of a normal number's significand.
u64 high_significand(double value) { return 1 << 20 | field(odd<u32>(std::bit_cast<u64>(value)), 19, 0); }

double round_to_double(unsigned __int128 significand, int exponent) {
    const int width = 64 + std::bit_width(static_cast<u64>(significand >> 64));
    const int dropped = std::min(std::max(width - 53, -1074 - exponent), 120);
    const unsigned __int128 half = static_cast<unsigned __int128>(1) << (dropped - 1);
    const u64 rounded = (significand + half - 1 + (significand >> dropped & 1)) >> dropped;
    return std::ldexp(static_cast<double>(rounded), exponent + dropped);
}

// `partial` holds the other three partial products, above a sticky bit.
double finish_product(u64 partial, double s, double t) {
    if (s == 0 || t == 0 || !std::isfinite(s) || !std::isfinite(t)) return s * t;
    const double sign = std::signbit(s) == std::signbit(t) ? 1 : -1;
    if (!std::isnormal(s) || !std::isnormal(t)) return sign * 0;
    const unsigned __int128 high = high_significand(s) * high_significand(t);
    const unsigned __int128 significand = ((high << 32) + (partial >> 1)) << 32 | (partial & 1);
    return sign * round_to_double(significand, biased_exponent(s) + biased_exponent(t) - 2 * (kBias<double> + 52));
}

// Normalises a denormal operand at the expense of a large one.
double balance(double s, double t) {
    const auto is_denormal = [](double value) { return std::fpclassify(value) == FP_SUBNORMAL; };
    const auto is_large = [](double value) { return std::isnormal(value) && biased_exponent(value) >= 512; };
    if (is_denormal(s) && is_large(t)) return s * 0x1p52;
    return is_denormal(t) && is_large(s) ? s * 0x1p-52 : s;
}

std::pair<u32, u8> guess_and_scale(const Prepared& prepared) { return {result(prepared.guess), prepared.scale}; }

}  // namespace

void define_float_steps(Table& table) {
    table.add("F2_sfrecipa", compute([](float s, float t) { return guess_and_scale(prepare_division(s, t)); }));
    table.add("F2_sffixupn", compute([](float s, float t) { return result(prepare_division(s, t).numerator); }));
    table.add("F2_sffixupd", compute([](float s, float t) { return result(prepare_division(s, t).denominator); }));
    table.add("F2_sfinvsqrta", compute([](float s) { return guess_and_scale(prepare_root(s)); }));
    table.add("F2_sffixupr", compute([](float s) { return result(prepare_root(s).numerator); }));
    table.add("F2_sffma_lib", compute([](float x, float s, float t) { return fma_for_library(x, s, t); }));
    table.add("F2_sffms_lib", compute([](float x, float s, float t) { return fma_for_library(x, -s, t); }));
    table.add("F2_sffma_sc", compute([](float x, float s, float t, s8 p) { return fma_then_scale(x, s, t, p); }));

    table.add("F2_dfmpyfix", compute([](double s, double t) { return balance(s, t); }));
    table.add("F2_dfmpyll", compute([](u64 s, u64 t) {
                  const u64 product = u64{even<u32>(s)} * even<u32>(t);
                  return u64{odd<u32>(product)} << 1 | (even<u32>(product) != 0);
              }));
    table.add("F2_dfmpylh",
              compute([](u64 x, u64 s, double t) { return x + (even<u32>(s) * high_significand(t) << 1); }));
    table.add("F2_dfmpyhh", compute([](u64 x, double s, double t) { return result(finish_product(x, s, t)); }));
}

}  // namespace sim::isa
