#pragma once

#include "dsp/kernels/formats/q4_0.h"
#include "dsp/kernels/formats/q8_0.h"

namespace basalt::kernels {

// Calls `visit` with the traits of a quantised type.
template <class Visit>
void with_format(Type type, Visit visit) {
    if (type == Q4_0::kType) return visit(Q4_0{});
    visit(Q8_0{});
}

}  // namespace basalt::kernels
