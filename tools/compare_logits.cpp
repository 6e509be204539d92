// Compares a model's logits on HTP0 with the CPU's: over a prompt at once, then token by token along the CPU's own
// greedy answer. Run it under `basalt exec`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/basalt.h"
#include "language_model.h"

namespace {

using namespace basalt::tools;
using Logits = std::vector<float>;

constexpr int64_t kAnswerTokens = 400;
constexpr double kMaxDivergence = 0.005;
constexpr double kLeastSameTop = 0.95;

double log_sum_exp(const Logits& logits) {
    const double peak = std::ranges::max(logits);
    double sum = 0;
    for (const float logit : logits) sum += std::exp(logit - peak);
    return peak + std::log(sum);
}

struct Tally {
    double divergence = 0;  // Kullback-Leibler, in nats
    double same_top = 0;
    double positions = 0;

    void add(const Logits& reference, const Logits& other) {
        const double p_total = log_sum_exp(reference);
        const double q_total = log_sum_exp(other);
        for (size_t token = 0; token < reference.size(); ++token) {
            const double log_p = reference[token] - p_total;
            divergence += std::exp(log_p) * (log_p - (other[token] - q_total));
        }
        same_top += top_token(reference) == top_token(other) ? 1 : 0;
        ++positions;
    }
};

bool agree(LanguageModel& cpu, LanguageModel& npu) {
    Tally tally;
    std::vector<llama_token> tokens = cpu.prompt();
    for (int64_t step = 0; step <= kAnswerTokens; ++step) {
        const std::vector<Logits> reference = cpu.decode(tokens);
        const std::vector<Logits> other = npu.decode(tokens);
        for (size_t i = 0; i < tokens.size(); ++i) tally.add(reference[i], other[i]);
        tokens = {top_token(reference.back())};
    }
    const double divergence = tally.divergence / tally.positions;
    const double same_top = tally.same_top / tally.positions;
    fmt::print("HTP0 against the CPU: mean KL divergence {:.5f}, same top token at {:.1f}% of {} positions\n",
               divergence, 100 * same_top, tally.positions);
    // Random weights leave the top tokens all but tied.
    return divergence < kMaxDivergence && (same_top >= kLeastSameTop || !cpu.has_vocabulary());
}

bool stayed_on_npu(const LanguageModel& model) {
    const auto counter = reinterpret_cast<basalt_counter_t>(
        ggml_backend_reg_get_proc_address(ggml_backend_reg_by_name("HTP"), "basalt_counter"));
    const int64_t decodes = kAnswerTokens + 1;
    fmt::print("On the CPU: {}. On HTP0: {} graphs for {} decodes, {} matmuls on repacked weights, {} fallbacks\n",
               fmt::join(model.cpu_nodes(), ", "), counter("graphs"), decodes, counter("repacked_matmuls"),
               counter("cpu_fallbacks"));
    return model.cpu_nodes() == std::vector<std::string>{"GET_ROWS of token_embd.weight"} &&
           counter("graphs") == decodes && counter("repacked_matmuls") > 0 && counter("cpu_fallbacks") == 0;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) throw std::runtime_error("usage: basalt-compare-logits MODEL.gguf");
    LanguageModel cpu(argv[1], LanguageModel::Device::kCpu);
    LanguageModel npu(argv[1], LanguageModel::Device::kNpu);
    const bool agreed = agree(cpu, npu);
    const bool passed = stayed_on_npu(npu) && agreed;
    fmt::print("{}\n", passed ? "PASS" : "FAIL");
    return passed ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "basalt-compare-logits: {}\n", error.what());
    return 2;
}
