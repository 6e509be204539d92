#pragma once

#include <atomic>

namespace basalt::hw {

// Spins until `ready()`. Pausing leaves the issue slots to the other hardware threads.
template <int Cycles, class Ready>
void spin_until(Ready ready) {
    while (!ready()) asm volatile("pause(#%0)" : : "i"(Cycles) : "memory");
    std::atomic_signal_fence(std::memory_order_acquire);
}

}  // namespace basalt::hw
