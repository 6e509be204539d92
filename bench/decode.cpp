// How fast a model decodes on HTP0, with one host thread, and in how much memory. Run it under `basalt exec`.
#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>

#include "language_model.h"

int main(int argc, char** argv) try {
    using namespace basalt::tools;
    constexpr size_t kTimedTokens = 64;
    if (argc != 2) throw std::runtime_error("usage: basalt-bench-decode MODEL.gguf");

    LanguageModel model(argv[1], LanguageModel::Device::kNpu);
    const std::vector<llama_token> prompt = model.prompt();
    llama_token next = top_token(model.decode(prompt).back());
    const auto start = std::chrono::steady_clock::now();
    for (size_t i = 0; i < kTimedTokens; ++i) next = top_token(model.decode({&next, 1}).back());
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print(
        "{} tokens after a prompt of {}: {:.1f} tokens a second of this machine's time, {} MB resident at most\n",
        kTimedTokens, prompt.size(), kTimedTokens / elapsed.count(), usage.ru_maxrss * 1024 / 1000000);
} catch (const std::exception& error) {
    fmt::print(stderr, "basalt-bench-decode: {}\n", error.what());
    return 1;
}
