// The vocabulary that every kernel is written in.
#pragma once

#include "dsp/hw/convert.h"
#include "dsp/hw/gather.h"
#include "dsp/hw/math.h"
#include "dsp/hw/reduce.h"
#include "dsp/kernels/kernels.h"
#include "dsp/stream/pipeline.h"

namespace basalt::kernels {

using namespace hw;
using stream::Box;
using stream::Step;
using stream::Tile;
using stream::Worker;
using wire::divide_up;
using wire::Type;

// Vector `number` of an aligned array.
template <class V>
V load_at(const std::byte* array, uint32_t number) {
    return load<V>(array + number * kVectorBytes);
}

template <class V>
void store_at(std::byte* array, uint32_t number, V v) {
    store(array + number * kVectorBytes, v);
}

}  // namespace basalt::kernels
