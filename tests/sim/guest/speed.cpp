// Inner loops like those of real kernels, for measuring the simulator.
#include "guest.h"

namespace {

constexpr u32 kVectors = 512;

Vector add(Vector qfloat, Vector ieee) {
    return __builtin_HEXAGON_V6_vconv_sf_qf32_128B(__builtin_HEXAGON_V6_vadd_qf32_mix_128B(qfloat, ieee));
}

template <class Body>
void repeat_over_vtcm(const Request& request, Body body) {
    static Vector* vtcm;
    if (!vtcm) vtcm = reinterpret_cast<Vector*>(acquire_vtcm());
    for (u32 i = 0; i < kVectors; ++i) vtcm[i] = __builtin_HEXAGON_V6_lvsplatw_128B(0x3c003800 + 12345 * i);
    Vector first = vtcm[0];
    Vector second = vtcm[1];
    for (u32 round = 0; round < request.arguments[0]; ++round) {
#pragma unroll 4
        for (u32 i = 0; i < kVectors; ++i) body(vtcm[i], first, second);
    }
    vtcm[0] = first;
    vtcm[1] = second;
}

}  // namespace

SCENARIO(integer_dot_products) {
    const Vector nibbles = __builtin_HEXAGON_V6_lvsplatw_128B(0x0f0f0f0f);
    const int activations = static_cast<int>(request.shared_buffer);
    repeat_over_vtcm(request, [=](Vector weights, Vector& low, Vector& high) {
        low = __builtin_HEXAGON_V6_vrmpybus_acc_128B(low, weights & nibbles, activations);
        high = __builtin_HEXAGON_V6_vrmpybus_acc_128B(high, weights & ~nibbles, activations);
    });
}

SCENARIO(qfloat_dot_products) {
    const Vector activations = __builtin_HEXAGON_V6_lvsplatw_128B(0x3c003800 + request.shared_buffer);
    repeat_over_vtcm(request, [=](Vector weights, Vector& even, Vector& odd) {
        const auto products = __builtin_HEXAGON_V6_vmpy_qf32_hf_128B(weights, activations);
        even = add(__builtin_HEXAGON_V6_lo_128B(products), even);
        odd = add(__builtin_HEXAGON_V6_hi_128B(products), odd);
    });
}

SCENARIO(qfloat_polynomials) {
    repeat_over_vtcm(request, [](Vector x, Vector& sum, Vector& scale) {
        sum = add(__builtin_HEXAGON_V6_vmpy_qf32_sf_128B(x, sum), scale);
    });
}
