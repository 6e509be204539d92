#pragma once

#include <cstddef>
#include <span>

#include "dsp/stream/worker.h"
#include "wire/launch.h"

namespace basalt::runtime {

using Records = std::span<const std::byte>;

// Is this a whole number of records, each of a known kernel and long enough for it?
bool well_formed(Records records);

inline const wire::Header& first_header(Records records) {
    return *reinterpret_cast<const wire::Header*>(records.data());
}

void dispatch(stream::Worker& worker, const wire::Header& record);

}  // namespace basalt::runtime
