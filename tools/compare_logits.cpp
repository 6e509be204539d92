// Compares a model's logits on HTP0 with the CPU's, over a prompt and then token by token. Run it under `basalt exec`.
//
//   basalt-compare-logits MODEL.gguf [SAME_WEIGHTS_AS_F32.gguf]
//
// With the second file, the CPU is also compared with itself on F32 activations, and the NPU passes if it is no further.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/basalt.h"
#include "language_model.h"

namespace {

using basalt::tools::LanguageModel;
using Logits = std::vector<std::vector<float>>;

constexpr size_t kPromptTokens = 40;
constexpr size_t kPositions = 100;
constexpr double kMaxDivergence = 0.005;
constexpr double kLeastSameTop = 0.95;

struct Distance {
    double divergence = 0;  // mean Kullback-Leibler, in nats
    double same_top = 0;
};

Logits run(LanguageModel& model) {
    const std::vector<llama_token> tokens = model.sample_tokens(kPositions);
    Logits logits = model.decode(std::span(tokens).first(kPromptTokens));
    for (size_t i = kPromptTokens; i < tokens.size(); ++i) logits.push_back(model.decode({&tokens[i], 1}).at(0));
    return logits;
}

Logits run_on_cpu(const char* path) {
    LanguageModel model(path, LanguageModel::Device::kCpu);
    return run(model);
}

double log_sum_exp(const std::vector<float>& logits) {
    const double peak = std::ranges::max(logits);
    double sum = 0;
    for (const float logit : logits) sum += std::exp(logit - peak);
    return peak + std::log(sum);
}

Distance report(const char* label, const Logits& reference, const Logits& other) {
    const auto top = [](const std::vector<float>& logits) { return std::ranges::max_element(logits) - logits.begin(); };
    Distance distance;
    for (size_t i = 0; i < kPositions; ++i) {
        const double p_total = log_sum_exp(reference[i]);
        const double q_total = log_sum_exp(other[i]);
        for (size_t token = 0; token < reference[i].size(); ++token) {
            const double log_p = reference[i][token] - p_total;
            distance.divergence += std::exp(log_p) * (log_p - (other[i][token] - q_total));
        }
        distance.same_top += top(reference[i]) == top(other[i]) ? 1 : 0;
    }
    distance = {distance.divergence / kPositions, distance.same_top / kPositions};
    fmt::print("{}: mean KL divergence {:.6f}, same top token at {:.0f}% of {} positions\n", label, distance.divergence,
               100 * distance.same_top, kPositions);
    return distance;
}

bool stays_on_npu(const LanguageModel& model) {
    const auto counter = reinterpret_cast<basalt_counter_t>(
        ggml_backend_reg_get_proc_address(ggml_backend_reg_by_name("HTP"), "basalt_counter"));
    const int64_t decodes = kPositions - kPromptTokens + 1;
    fmt::print("On the CPU: {}. On HTP0: {} graphs for {} decodes, {} matmuls on repacked weights, {} fallbacks\n",
               fmt::join(model.cpu_nodes(), ", "), counter("graphs"), decodes, counter("repacked_matmuls"),
               counter("cpu_fallbacks"));
    return model.cpu_nodes() == std::vector<std::string>{"GET_ROWS of token_embd.weight"} &&
           counter("graphs") == decodes && counter("repacked_matmuls") > 0 && counter("cpu_fallbacks") == 0;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2 && argc != 3) throw std::runtime_error("usage: basalt-compare-logits MODEL.gguf [SAME_WEIGHTS_AS_F32.gguf]");
    const Logits cpu = run_on_cpu(argv[1]);
    LanguageModel model(argv[1], LanguageModel::Device::kNpu);
    const Distance npu = report("HTP0 against the CPU", cpu, run(model));

    bool agrees = npu.divergence < kMaxDivergence && npu.same_top >= kLeastSameTop;
    if (argc == 3) {
        const Distance itself = report("The CPU with F32 activations against the CPU", cpu, run_on_cpu(argv[2]));
        agrees = agrees || (npu.divergence <= itself.divergence && npu.same_top >= itself.same_top);
    }
    const bool passed = stays_on_npu(model) && agrees;
    fmt::print("{}\n", passed ? "PASS" : "FAIL");
    return passed ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "basalt-compare-logits: {}\n", error.what());
    return 2;
}
