// The IEEE formats, as the scalar core treats them.
#pragma once

#include <cmath>

#include "sim/isa/lanes.h"

namespace sim::isa {

template <class F>
using BitsOf = Unsigned<sizeof(F)>;

template <class F>
inline constexpr int kFractionBits = std::numeric_limits<F>::digits - 1;

template <class F>
inline constexpr int kBias = std::numeric_limits<F>::max_exponent - 1;

template <class F>
int biased_exponent(F value) {
    return std::bit_cast<BitsOf<F>>(std::abs(value)) >> kFractionBits<F>;
}

// Every NaN result has all its bits set.
template <class F>
BitsOf<F> result(F value) {
    return std::isnan(value) ? ~BitsOf<F>{0} : std::bit_cast<BitsOf<F>>(value);
}

}  // namespace sim::isa
