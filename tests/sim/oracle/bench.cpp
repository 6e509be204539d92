#include "bench.h"

#include <fmt/format.h>

#include <map>

#include "../text.h"

namespace sim::test {
namespace {

constexpr u32 kHarnessAddress = 0x100000;
constexpr u32 kCodeAddress = 0x110000;
constexpr u32 kCodeSize = 4 << 20;
constexpr u32 kMaxBlocks = 1000;

// The harness enters a case through R31, so the case's own R31 arrives in UGP.
constexpr u32 kRestoreR31 = 0x6a0ac01f;  // r31 = ugp
constexpr u32 kCountInR28 = 0xb01cc03c;  // r28 = add(r28, #1)

u32 jump_by(u32 distance) { return 0x5800c000 | field(distance, 23, 15) << 16 | field(distance, 14, 2) << 1; }

void run_in(const TemporaryFolder& folder, const std::string& command) {
    // NOLINTNEXTLINE(bugprone-command-processor): the commands are ours, and need redirection.
    if (std::system(fmt::format("cd '{}' && {}", folder.path.string(), command).c_str()) != 0) {
        throw std::runtime_error("failed: " + command);
    }
}

std::string assembler_command(std::string_view chip) {
    return fmt::format("'{0}' --target=hexagon-unknown-none-elf -m{1} -mhvx={1} -mhvx-length=128b -c", HEXAGON_CXX,
                       chip);
}

std::string name_word(size_t index) {
    const size_t offset = 4 * index;
    if (offset < offsetof(State, r)) return fmt::format("memory +{:#x}", offset);
    if (offset < offsetof(State, c)) return fmt::format("r{}", (offset - offsetof(State, r)) / 4);
    if (offset < offsetof(State, v)) return fmt::format("c{}", (offset - offsetof(State, c)) / 4);
    const size_t vector = (offset - offsetof(State, v)) / kVectorSize;
    return fmt::format("{}{}.w[{}]", vector < 32 ? 'v' : 'q', vector % 32, index % 32);
}

// USR also holds status flags, which the simulator does not keep.
void drop_status_flags(State& state) { state.c[kUsr] &= 0x300; }

State state_at(const std::string& states, size_t index, size_t size) {
    State state{};
    std::memcpy(&state, &states[index * size], size);
    drop_status_flags(state);
    return state;
}

std::string first_difference(const State& input, const State& ours, const State& qemus) {
    using Words = std::array<u32, sizeof(State) / 4>;
    const auto our_words = std::bit_cast<Words>(ours);
    const auto qemu_words = std::bit_cast<Words>(qemus);
    const size_t index = std::ranges::mismatch(our_words, qemu_words).in1 - our_words.begin();
    if (index == our_words.size()) return "";
    return fmt::format("{} is {:08x}, on QEMU {:08x}, from {:08x}; r = {:x}", name_word(index), our_words[index],
                       qemu_words[index], std::bit_cast<Words>(input)[index], fmt::join(input.r, " "));
}

}  // namespace

std::vector<Code> assemble(const std::vector<std::string>& texts, const Chip& chip) {
    constexpr u32 kSeparator = 0xffffffff;
    const TemporaryFolder folder;
    write_file(folder.path / "code.s", fmt::format("{}\n.word -1\n", fmt::join(texts, "\n.word -1\n")));
    run_in(folder, fmt::format("{} code.s && '{}' -e 0 --oformat=binary code.o -o code.bin",
                               assembler_command(chip.name), HEXAGON_LD));

    const std::string bytes = read_file(folder.path / "code.bin");
    std::vector<Code> pieces(1);
    for (const u32 word : std::span(reinterpret_cast<const u32*>(bytes.data()), bytes.size() / 4)) {
        if (word == kSeparator) pieces.emplace_back();
        if (word != kSeparator) pieces.back().push_back(word);
    }
    pieces.pop_back();
    return pieces;
}

Bench::Bench(bool uses_vectors, const Chip& chip)
    : state_size_(uses_vectors ? sizeof(State) : offsetof(State, v)),
      machine_(chip, counters_),
      code_(*machine_.memory.map({.name = "code",
                                  .size = kCodeSize,
                                  .read_only_size = kCodeSize,
                                  .code_size = kCodeSize,
                                  .address = kCodeAddress})),
      arena_(*machine_.memory.map(
          {.name = "arena", .size = kArenaSize, .caching = Caching::none, .address = kArenaAddress})) {
    // The code is for fetching only: what lies beyond it differs on QEMU.
    code_.size = 0;
}

u32 Bench::next_address() const { return kCodeAddress + kept_size_ + 4; }

void Bench::begin(const std::string& label, const Code& code) {
    Code words = {kRestoreR31};
    words.insert(words.end(), code.begin(), code.end());
    words.insert(words.end(), kLandingPackets, kCountInR28);
    words.push_back(jump_by(kHarnessAddress - (kCodeAddress + kept_size_ + 4 * words.size())));
    subject_size_ = 4 * words.size();
    if (kept_size_ + subject_size_ > kCodeSize) throw std::length_error("too many cases");
    std::memcpy(code_.host + kept_size_, words.data(), subject_size_);
    interpreter_.forget_code();
    label_ = fmt::format("{}: {:08x}", label, fmt::join(code, " "));
}

void Bench::load(const State& state) {
    std::memcpy(arena_.host, state.arena.data(), kArenaSize);
    cpu_.r = state.r;
    for (const u32 number : kControlRegisters) cpu_.c[number] = state.c[number];
    for (u32 i = 0; i < 4; ++i) cpu_.p[i] = state.c[kPredicates] >> 8 * i & 0xff;
    cpu_.v = std::bit_cast<decltype(cpu_.v)>(state.v);
    cpu_.q = std::bit_cast<decltype(cpu_.q)>(state.q);
    cpu_.pc = kCodeAddress + kept_size_;
    machine_.memory.take_reservation(cpu_.id, 0);
}

State Bench::saved() {
    State state{};
    std::memcpy(state.arena.data(), arena_.host, kArenaSize);
    state.r = cpu_.r;
    for (const u32 number : kControlRegisters) state.c[number] = cpu_.c[number];
    state.c[kPredicates] = cpu_.p[0] | cpu_.p[1] << 8 | cpu_.p[2] << 16 | cpu_.p[3] << 24;
    state.v = std::bit_cast<decltype(state.v)>(cpu_.v);
    state.q = std::bit_cast<decltype(state.q)>(cpu_.q);
    return state;
}

std::optional<State> Bench::simulate(const State& state, bool may_loop) try {
    load(state);
    const u32 end = cpu_.pc + subject_size_;
    const u32 lowest = may_loop ? cpu_.pc : end - 4 * (kLandingPackets + 1);
    last_fault_ = "it strays";
    for (u32 blocks = 0; blocks < kMaxBlocks; ++blocks) {
        interpreter_.run(cpu_, cpu_.clock + 1);
        if (cpu_.pc == kHarnessAddress) return saved();
        if (cpu_.pc < lowest || cpu_.pc >= end) break;
    }
    return std::nullopt;
} catch (const Fault& fault) {
    last_fault_ = fault.what();
    return std::nullopt;
}

State Bench::simulate_or_throw(const State& state) {
    const std::optional<State> outcome = simulate(state, true);
    if (!outcome) throw std::runtime_error(label_ + ": " + last_fault_);
    return *outcome;
}

void Bench::keep(std::span<const std::pair<State, State>> states_and_outcomes) {
    for (auto [state, outcome] : states_and_outcomes) {
        state.entry = outcome.entry = kCodeAddress + kept_size_;
        inputs_.append(reinterpret_cast<const char*>(&state), state_size_);
        outcomes_.append(reinterpret_cast<const char*>(&outcome), state_size_);
        labels_.push_back(label_);
    }
    kept_size_ += subject_size_;
}

std::string Bench::run_qemu() const {
    const TemporaryFolder folder;
    write_file(folder.path / "cases.bin", {reinterpret_cast<const char*>(code_.host), kept_size_});
    write_file(folder.path / "inputs", inputs_);
    write_file(folder.path / "harness.s",
               fmt::format(".set STATE_SIZE, {}\n{}", state_size_, read_file(HARNESS_SOURCE)));
    run_in(folder, fmt::format("{} harness.s && '{}' harness.o -o harness --image-base=0x10000 -Ttext={:#x} "
                               "--section-start=.cases={:#x} ",
                               assembler_command("v67"), HEXAGON_LD, kHarnessAddress, kCodeAddress));
    // If QEMU dies, the length of its output shows where.
    run_in(folder, fmt::format("ulimit -c 0; '{}' harness <inputs >outputs || true", QEMU_HEXAGON));
    return read_file(folder.path / "outputs");
}

std::vector<std::string> Bench::compare_with_qemu() const {
    const std::string answers = run_qemu();
    const size_t answered = answers.size() / state_size_;
    std::map<std::string, std::string> differences;
    for (size_t i = 0; i < answered; ++i) {
        const State ours = state_at(outcomes_, i, state_size_);
        const State qemus = state_at(answers, i, state_size_);
        if (std::memcmp(&ours, &qemus, state_size_) == 0) continue;
        differences.emplace(labels_[i].substr(0, labels_[i].find(": ")),
                            labels_[i] + ": " + first_difference(state_at(inputs_, i, state_size_), ours, qemus));
    }
    std::vector<std::string> lines;
    lines.reserve(differences.size() + 1);
    for (const auto& [label, line] : differences) lines.push_back(line);
    if (answered < labels_.size()) lines.push_back("QEMU stopped at " + labels_[answered]);
    return lines;
}

}  // namespace sim::test
