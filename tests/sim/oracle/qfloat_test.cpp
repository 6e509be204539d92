// HVX floating point against reference vectors. BASALT_QFLOAT_VECTORS names a folder to use in place of the sample.
#include <gtest/gtest.h>

#include "../text.h"
#include "bench.h"
#include "coverage.h"

namespace sim::test {
namespace {

// Inputs are V0, V1 and R0, and results go to V2 and V3 or to Q0.
const std::map<std::string, std::string> kSyntax = [] {
    std::map<std::string, std::string> syntax = {
        {"V6_vmpy_qf32", "v2.qf32 = vmpy(v0.qf32, v1.qf32)"},
        {"V6_vmpy_qf32_sf", "v2.qf32 = vmpy(v0.sf, v1.sf)"},
        {"V6_vmpy_qf16", "v2.qf16 = vmpy(v0.qf16, v1.qf16)"},
        {"V6_vmpy_qf16_mix_hf", "v2.qf16 = vmpy(v0.qf16, v1.hf)"},
        {"V6_vmpy_qf16_hf", "v2.qf16 = vmpy(v0.hf, v1.hf)"},
        {"V6_vmpy_qf32_qf16", "v3:2.qf32 = vmpy(v0.qf16, v1.qf16)"},
        {"V6_vmpy_qf32_mix_hf", "v3:2.qf32 = vmpy(v0.qf16, v1.hf)"},
        {"V6_vmpy_qf32_hf", "v3:2.qf32 = vmpy(v0.hf, v1.hf)"},
        {"V6_vmpy_rt_sf", "v2.qf32 = vmpy(v0.sf, r0.sf)"},
        {"V6_vmpy_rt_hf", "v2.qf16 = vmpy(v0.hf, r0.hf)"},
        {"V6_vmpy_rt_qf16", "v2.qf16 = vmpy(v0.qf16, r0.hf)"},
        {"V6_vconv_hf_qf32", "v2.hf = v1:0.qf32"},
        {"V6_vconv_bf_qf32", "v2.bf = v1:0.qf32"},
        {"V6_vconv_qf16_f8", "v3:2.qf16 = v0.f8"},
        {"V6_vconv_f8_qf16", "v2.f8 = v0.qf16"},
        {"V6_vconv_h_hf_rnd", ".word 0x1e06e0c2"},  // v2.h = v0.hf:rnd, which LLVM 22 cannot parse
    };
    for (const auto& [q, ieee, integer] : {std::array{"qf32", "sf", "w"}, {"qf16", "hf", "h"}}) {
        // {0} is the variant, {1} the qfloat type, {2} the IEEE type and {3} the integer type.
        const auto add = [&](const char* name, const char* text, std::initializer_list<const char*> variants = {""}) {
            for (const char* variant : variants) {
                syntax.emplace(fmt::format(fmt::runtime(name), variant, q, ieee, integer),
                               fmt::format(fmt::runtime(text), variant, q, ieee, integer));
            }
        };
        add("V6_v{0}_{1}", "v2.{1} = v{0}(v0.{1}, v1.{1})", {"add", "sub"});
        add("V6_v{0}_{1}_mix", "v2.{1} = v{0}(v0.{1}, v1.{2})", {"add", "sub"});
        add("V6_v{0}_{2}", "v2.{1} = v{0}(v0.{2}, v1.{2})", {"add", "sub"});
        add("V6_vsub_{2}_mix", "v2.{1} = vsub(v0.{2}, v1.{1})");
        add("V6_v{0}_{2}", "v2.{2} = v{0}(v0.{2}, v1.{2})", {"min", "max"});
        add("V6_vconv_{2}_{0}", "v2.{2} = v0.{0}", {q, integer});
        add("V6_vconv_{3}_{2}", "v2.{3} = v0.{2}");
        add("V6_vconv_{1}_{0}", "v2.{1} = v0.{0}", {q, ieee});
        add("V6_vabs_{1}_{0}", "v2.{1} = vabs(v0.{0})", {q, ieee});
        add("V6_vneg_{1}_{0}", "v2.{1} = vneg(v0.{0})", {q, ieee});
        add("V6_vilog2_{0}", "v2.w = vilog2(v0.{0})", {q, ieee});
        add("V6_v{0}{2}", "q0 = vcmp.{0}(v0.{2}, v1.{2})", {"gt", "eq"});
        add("V6_v{0}{2}_and", "q0 &= vcmp.{0}(v0.{2}, v1.{2})", {"gt", "eq"});
        add("V6_v{0}{2}_or", "q0 |= vcmp.{0}(v0.{2}, v1.{2})", {"gt", "eq"});
        add("V6_v{0}{2}_xor", "q0 ^= vcmp.{0}(v0.{2}, v1.{2})", {"gt", "eq"});
    }
    return syntax;
}();

bool is_comparison(std::string_view opcode) { return opcode.starts_with("V6_vgt") || opcode.starts_with("V6_veq"); }

// A file is named for the first chip that behaves as it says. A comparison's other forms share its file.
std::filesystem::path file_for(const std::string& opcode, const Chip& chip) {
    const char* other_folder = std::getenv("BASALT_QFLOAT_VECTORS");
    const std::filesystem::path folder = other_folder ? other_folder : QFLOAT_VECTORS;
    const std::string name = is_comparison(opcode) ? opcode.substr(0, opcode.find('_', 3)) : opcode;
    for (const u32 architecture : {0x81, 0x79, 0x73, 0x68}) {
        std::filesystem::path path = folder / fmt::format("v{:x}-{}.txt", architecture, name);
        if (architecture <= chip.architecture && exists(path)) return path;
    }
    throw std::runtime_error("there are no vectors for " + opcode);
}

// One lane: values by the name of their column.
struct Line {
    std::map<std::string, u32> values;
    size_t lane_size = 0;

    u32 operator[](const std::string& column) const { return values.contains(column) ? values.at(column) : 0; }
};

std::vector<Line> read_lines(const std::filesystem::path& path) {
    std::vector<Line> lines;
    std::vector<std::string> columns;
    std::ifstream file(path);
    for (std::string text; std::getline(file, text);) {
        std::istringstream fields(text);
        const std::vector<std::string> words{std::istream_iterator<std::string>(fields), {}};
        if (text.starts_with("# columns:")) columns.assign(words.begin() + 2, words.end());
        if (words.empty() || text.starts_with('#')) continue;
        Line& line = lines.emplace_back();
        for (size_t i = 0; i < words.size(); ++i) {
            line.values[columns.at(i)] = std::stoul(words[i], nullptr, 16);
            line.lane_size = std::max(line.lane_size, words[i].size() / 2);
        }
    }
    return lines;
}

// A line's value in every lane.
Vector<u32> spread(const Line& line, u32 value) {
    Vector<u32> vector;
    vector.fill(line.lane_size == 2 ? value * 0x10001 : value);
    return vector;
}

Vector<u8> spread_hidden(const Line& line, u32 bits) {
    return std::bit_cast<Vector<u8>>(spread(line, line.lane_size == 2 ? bits : (bits >> 2) << 16 | (bits & 3)));
}

bool combined(std::string_view opcode, bool old, bool holds) {
    if (opcode.ends_with("_and")) return old && holds;
    if (opcode.ends_with("_or")) return old || holds;
    return opcode.ends_with("_xor") ? old != holds : holds;
}

bool matches(Bench& bench, const std::string& opcode, const Line& line, bool old_predicate) {
    State state{};
    Cpu& cpu = bench.cpu();
    state.r[0] = line["rt"];
    state.c[kUsr] = line["daz"] << 17;
    state.q[0].fill(old_predicate ? ~0U : 0);
    cpu.qfloat_registers = 0;
    for (const auto& [column, number] : {std::pair<std::string, int>("u", 0), {"u_lo", 0}, {"v", 1}, {"u_hi", 1}}) {
        if (!line.values.contains(column)) continue;
        state.v[number] = spread(line, line[column]);
        cpu.hidden[number] = spread_hidden(line, line[column + "_x"]);
        cpu.qfloat_registers |= line.values.count(column + "_x") << number;
    }
    const State outcome = bench.simulate_or_throw(state);

    if (is_comparison(opcode))
        return std::ranges::count(outcome.q[0], combined(opcode, old_predicate, line["d"]) ? ~0U : 0) == 32;
    const auto holds = [&](const std::string& column, int number) {
        const bool is_qfloat = line.values.contains(column + "_x");
        return outcome.v[number] == spread(line, line.values.at(column)) &&
               (cpu.qfloat_registers >> number & 1) == is_qfloat &&
               (!is_qfloat || cpu.hidden[number] == spread_hidden(line, line[column + "_x"]));
    };
    return line.values.contains("d") ? holds("d", 2) : holds("d_lo", 2) && holds("d_hi", 3);
}

// Notes how many lines each file had.
void check_chip(const Chip& chip, std::map<std::filesystem::path, size_t>& lines_by_file) {
    std::vector<std::string> opcodes;
    std::vector<std::string> texts;
    for (const auto& [opcode, definition] : isa::Table::of(chip).definitions()) {
        if (!is_tested_by_vectors(opcode)) continue;
        opcodes.push_back(opcode);
        texts.push_back(kSyntax.at(opcode));
    }
    const std::vector<Code> codes = assemble(texts, chip);

    Bench bench(true, chip);
    isa::Disassembler disassembler(chip);
    for (size_t i = 0; i < opcodes.size(); ++i) {
        ASSERT_EQ(disassembler.decode(codes.at(i), 0).value_or(isa::Packet{}).instructions.at(0).name, opcodes[i]);
        bench.begin(opcodes[i], codes[i]);
        const std::filesystem::path path = file_for(opcodes[i], chip);
        const std::vector<Line> lines = read_lines(path);
        std::vector<size_t> wrong_lines;
        for (size_t line = 0; line < lines.size(); ++line) {
            if (!matches(bench, opcodes[i], lines[line], line % 2)) wrong_lines.push_back(line);
        }
        EXPECT_EQ(wrong_lines, std::vector<size_t>()) << opcodes[i] << " on " << chip.name << ", against " << path;
        EXPECT_GE(lines.size(), 50U) << path;
        lines_by_file[path] = lines.size();
    }
}

TEST(Qfloat, MatchesTheReferenceVectorsOnEveryChip) {
    std::map<std::filesystem::path, size_t> lines_by_file;
    for (const Chip& chip : kChips) check_chip(chip, lines_by_file);
    size_t lines = 0;
    for (const auto& [file, count] : lines_by_file) lines += count;
    EXPECT_EQ(lines_by_file.size(), 89U);
    fmt::print("{} files, {} lines\n", lines_by_file.size(), lines);
}

}  // namespace
}  // namespace sim::test
