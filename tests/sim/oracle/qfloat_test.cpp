// HVX floating point against reference vectors. BASALT_QFLOAT_VECTORS names a folder to use in place of the sample.
#include <gtest/gtest.h>

#include "../text.h"
#include "bench.h"
#include "coverage.h"

namespace sim::test {
namespace {

// Inputs are V0 and V1, and results go to V2 and V3 or to Q0.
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
        {"V6_vconv_hf_qf32", "v2.hf = v1:0.qf32"},
    };
    for (const auto& [q, ieee, integer] : {std::array{"qf32", "sf", "w"}, {"qf16", "hf", "h"}}) {
        for (const char* op : {"add", "sub"}) {
            syntax[fmt::format("V6_v{}_{}", op, q)] = fmt::format("v2.{1} = v{0}(v0.{1}, v1.{1})", op, q);
            syntax[fmt::format("V6_v{}_{}_mix", op, q)] = fmt::format("v2.{1} = v{0}(v0.{1}, v1.{2})", op, q, ieee);
            syntax[fmt::format("V6_v{}_{}", op, ieee)] = fmt::format("v2.{1} = v{0}(v0.{2}, v1.{2})", op, q, ieee);
        }
        for (const char* op : {"min", "max"}) {
            syntax[fmt::format("V6_v{}_{}", op, ieee)] = fmt::format("v2.{1} = v{0}(v0.{1}, v1.{1})", op, ieee);
        }
        for (const auto& [to, from] : {std::pair(ieee, q), {ieee, integer}, {integer, ieee}}) {
            syntax.emplace(fmt::format("V6_vconv_{}_{}", to, from), fmt::format("v2.{} = v0.{}", to, from));
        }
        for (const auto& [suffix, sign] : {std::pair("", ""), {"_and", "&"}, {"_or", "|"}, {"_xor", "^"}}) {
            syntax[fmt::format("V6_vgt{}{}", ieee, suffix)] =
                fmt::format("q0 {0}= vcmp.gt(v0.{1}, v1.{1})", sign, ieee);
        }
    }
    return syntax;
}();

// A file has one lane on each line: inputs, then the results, whose columns' names start with d.
struct Vectors {
    explicit Vectors(const std::filesystem::path& path) {
        std::ifstream file(path);
        for (std::string line; std::getline(file, line);) {
            std::istringstream fields(line);
            const std::vector<std::string> words{std::istream_iterator<std::string>(fields), {}};
            if (line.starts_with("# columns:")) {
                inputs = std::count_if(words.begin() + 2, words.end(), [](const auto& name) { return name[0] != 'd'; });
            }
            if (words.empty() || line.starts_with('#')) continue;
            lane_size = words[0].size() / 2;
            std::vector<u32>& values = lanes.emplace_back();
            for (const std::string& word : words) values.push_back(std::stoul(word, nullptr, 16));
        }
    }

    size_t inputs = 0;
    size_t lane_size = 4;
    std::vector<std::vector<u32>> lanes;
};

u8* lane_of(Vector<u32>& vector, size_t lane, size_t size) {
    return reinterpret_cast<u8*>(vector.data()) + lane * size;
}

u32 expected_predicate(std::string_view opcode, bool old, bool is_greater) {
    if (opcode.ends_with("_and")) return old && is_greater;
    if (opcode.ends_with("_or")) return old || is_greater;
    return opcode.ends_with("_xor") ? old != is_greater : is_greater;
}

void check_one_vector(Bench& bench, const std::string& opcode, const Vectors& vectors, size_t first) {
    const size_t size = vectors.lane_size;
    const auto lanes =
        std::span(vectors.lanes).subspan(first, std::min(kVectorSize / size, vectors.lanes.size() - first));
    State state{};
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
        for (size_t i = 0; i < vectors.inputs; ++i) std::memcpy(lane_of(state.v[i], lane, size), &lanes[lane][i], size);
        std::memset(lane_of(state.q[0], lane, size), lane % 2 ? 0xff : 0, size);
    }
    State outcome = bench.simulate_or_throw(state);

    const bool is_comparison = opcode.starts_with("V6_vgt");
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
        for (size_t i = vectors.inputs; i < lanes[lane].size(); ++i) {
            u32 actual = 0;
            std::memcpy(&actual, lane_of(is_comparison ? outcome.q[0] : outcome.v[2 + i - vectors.inputs], lane, size),
                        size);
            const u32 all_ones = ~0U >> (32 - 8 * size);
            const u32 given = lanes[lane][i];
            EXPECT_EQ(actual, is_comparison ? expected_predicate(opcode, lane % 2, given) * all_ones : given)
                << opcode << ", lane " << first + lane;
        }
    }
}

TEST(Qfloat, MatchesTheReferenceVectors) {
    const char* other_folder = std::getenv("BASALT_QFLOAT_VECTORS");
    const std::filesystem::path folder = other_folder ? other_folder : QFLOAT_VECTORS;
    std::vector<std::string> texts;
    texts.reserve(kTestedByVectors.size());
    for (const std::string& opcode : kTestedByVectors) texts.push_back(kSyntax.at(opcode));
    const std::vector<Code> codes = assemble(texts);

    Bench bench(true);
    isa::Disassembler disassembler(kChips.back());
    std::map<std::string, size_t> lines_by_file;
    for (auto code = codes.begin(); const std::string& opcode : kTestedByVectors) {
        ASSERT_EQ(disassembler.decode(*code, 0).value_or(isa::Packet{}).instructions.at(0).name, opcode);
        bench.begin(opcode, *code++);
        // A comparison's other forms share its file.
        const std::string name = opcode.starts_with("V6_vgt") ? opcode.substr(0, opcode.find('_', 3)) : opcode;
        const bool is_v68 = exists(folder / ("v68-" + name + ".txt"));
        const Vectors vectors(folder / ((is_v68 ? "v68-" : "v73-") + name + ".txt"));
        EXPECT_GE(vectors.lanes.size(), 100U) << opcode;
        for (size_t first = 0; first < vectors.lanes.size(); first += kVectorSize / vectors.lane_size) {
            check_one_vector(bench, opcode, vectors, first);
        }
        lines_by_file[name] = vectors.lanes.size();
    }

    size_t lines = 0;
    for (const auto& [name, count] : lines_by_file) lines += count;
    EXPECT_EQ(lines_by_file.size(), 33U);
    fmt::print("{} files, {} lines\n", lines_by_file.size(), lines);
}

}  // namespace
}  // namespace sim::test
