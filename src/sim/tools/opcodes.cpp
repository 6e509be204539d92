// basalt-sim-opcodes LIBRARY...: lists the instructions in Hexagon libraries that the simulator would refuse.
#include <map>
#include <set>

#include "sim/isa/table.h"
#include "sim/isa/translate.h"
#include "sim/os/source_lines.h"

namespace {

using namespace sim;

struct Survey {
    std::set<std::string> opcodes;
    std::map<std::string, std::string> problems;  // and the first function with each

    void add_packet(const isa::Packet& packet, const isa::Table& table, const std::string& function) {
        bool is_known = true;
        for (const isa::Instruction& instruction : packet.instructions) {
            opcodes.insert(instruction.name);
            if (table.find(instruction.name)) continue;
            problems.emplace(fmt::format("{}: {}", table.rule_against(instruction.name), instruction.name), function);
            is_known = false;
        }
        if (is_known) isa::translate(packet, table);
    }
};

Survey survey(const Library& library, const Chip& chip) {
    Survey result;
    isa::Disassembler disassembler(chip);
    for (const Library::Symbol& function : library.functions) {
        if (u64{function.address} + function.size > library.code_size)
            throw LoadError("a function lies outside the code");
        const std::string name = function_name(library, function.address);
        std::span words(reinterpret_cast<const u32*>(&library.image[function.address]), function.size / 4);
        for (; !words.empty(); words = words.subspan(isa::packet_length(words))) {
            if (const auto packet = disassembler.decode(words, 0)) {
                result.add_packet(*packet, isa::Table::of(chip), name);
            } else {
                result.problems.emplace(fmt::format("invalid packet: {:#010x}", words[0]), name);
            }
        }
    }
    return result;
}

bool check(const char* path) try {
    const Library library = Library::read(path, kChips.back());
    const Survey result =
        survey(library, *std::ranges::lower_bound(kChips, library.architecture, {}, &Chip::architecture));
    for (const auto& [problem, function] : result.problems) fmt::print("{}: {}, in {}\n", path, problem, function);
    fmt::print("{}: {} opcodes, {} refused\n", path, result.opcodes.size(), result.problems.size());
    return result.problems.empty() && !result.opcodes.empty();
} catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", path, error.what());
    return false;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 2) {
        fmt::print(stderr, "usage: basalt-sim-opcodes LIBRARY...\n");
        return 2;
    }
    bool are_all_known = true;
    for (const char* path : std::span(argv + 1, argc - 1)) are_all_known &= check(path);
    return are_all_known ? 0 : 1;
}
