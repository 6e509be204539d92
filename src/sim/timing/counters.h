// What the simulator counts. All are exact but cycles, which are modelled.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "sim/types.h"

namespace sim {

struct Counters {
    u64 cycles = 0;
    u64 packets = 0;
    u64 wait_packets = 0;
    u64 dma_bytes = 0;
    u64 vtcm_scalar_loads = 0;
    u64 hmx_tiles = 0;
};

inline constexpr std::array<std::pair<std::string_view, u64 Counters::*>, 6> kCounterNames = {{
    {"cycles", &Counters::cycles},
    {"packets", &Counters::packets},
    {"wait_packets", &Counters::wait_packets},
    {"dma_bytes", &Counters::dma_bytes},
    {"vtcm_scalar_loads", &Counters::vtcm_scalar_loads},
    {"hmx_tiles", &Counters::hmx_tiles},
}};

}  // namespace sim
