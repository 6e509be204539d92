// Runs short pieces of code from a given state, on the simulator and on QEMU, and compares the outcomes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/isa/interpreter.h"

namespace sim::test {

using Code = std::vector<u32>;

// Integer instructions are the same on every chip.
inline constexpr const Chip& kOracleChip = *find_chip("v75");

inline constexpr u32 kArenaAddress = kVtcmBase;
inline constexpr u32 kArenaSize = 1024;

// Each case is followed by this many packets that count in R28, so the state shows where a jump landed.
inline constexpr u32 kLandingPackets = 4;

// The control registers that a State holds, by number.
inline constexpr u32 kPredicates = 4;
inline constexpr std::array<u32, 12> kControlRegisters = {0, 1, 2, 3, kPredicates, 6, 7, 8, 10, 11, 12, 13};

// harness.s knows this layout.
struct State {
    std::array<u32, kArenaSize / 4> arena;
    std::array<u32, 32> r;
    std::array<u32, 16> c;
    u32 entry;
    std::array<u32, 15> padding;
    std::array<Vector<u32>, 32> v;
    std::array<Vector<u32>, 4> q;
};

// Assembles each text on its own.
std::vector<Code> assemble(const std::vector<std::string>& texts, const Chip& chip = kOracleChip);

class Bench {
public:
    explicit Bench(bool uses_vectors, const Chip& chip = kOracleChip);

    // Where the next code will start.
    u32 next_address() const;

    // Makes `code` the subject of the calls that follow.
    void begin(const std::string& label, const Code& code);
    // The outcome on the simulator; nothing if the code faults or strays. Only loops may jump backward.
    std::optional<State> simulate(const State& state, bool may_loop = false);
    State simulate_or_throw(const State& state);
    // Keeps the subject, and these cases of it, for the comparison.
    void keep(std::span<const std::pair<State, State>> states_and_outcomes);

    // For state that QEMU does not have.
    Cpu& cpu() { return cpu_; }

    size_t case_count() const { return labels_.size(); }
    const std::string& last_fault() const { return last_fault_; }

    // Runs every kept case on QEMU. Returns one line for each label with a difference.
    std::vector<std::string> compare_with_qemu() const;

private:
    void load(const State& state);
    State saved();
    std::string run_qemu() const;

    size_t state_size_;
    Counters counters_;
    Machine machine_;
    isa::Interpreter interpreter_{machine_};
    Cpu cpu_{machine_, 1};
    Region& code_;
    Region& arena_;

    u32 kept_size_ = 0;
    u32 subject_size_ = 0;
    std::string label_;
    std::string last_fault_;
    std::vector<std::string> labels_;
    std::string inputs_;
    std::string outcomes_;
};

}  // namespace sim::test
