// Random machine states, biased toward the values at which instructions go wrong.
#pragma once

#include <random>

#include "bench.h"

namespace sim::test {

class Random {
public:
    explicit Random(u32 seed) : engine_(seed) {}

    u32 word() { return engine_(); }
    u32 below(u32 limit) { return word() % limit; }

    template <class Range>
    const auto& pick(const Range& range) {
        return range[below(std::size(range))];
    }

private:
    std::mt19937 engine_;
};

// What makes a value interesting to one piece of code, or fit for it.
struct Hints {
    void learn_from(const isa::Instruction& instruction);

    std::vector<u32> immediates = {0};
    u32 landing_address = 0;
    // QEMU 7.2 adds GP to absolute addresses too, so it is zero unless it is used.
    bool uses_gp = false;
    // It neither drops a gather's or scatter's lanes that are out of range nor aligns their addresses.
    std::vector<u32> offset_vectors = {};
    u32 offset_mask = 0;
    // It loses a denormal addend when it scales a fused multiply-add.
    std::optional<u32> normal_register = {};
};

// Fills memory and the vector registers.
void randomise_data(State& state, Random& random, const Hints& hints, bool uses_vectors);

// Fills the scalar registers with numbers, or else with addresses and small offsets.
void randomise_registers(State& state, Random& random, const Hints& hints, bool as_addresses);

}  // namespace sim::test
