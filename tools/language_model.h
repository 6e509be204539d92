#pragma once

#include <span>
#include <string>
#include <vector>

#include "llama-cpp.h"

namespace basalt::tools {

// A model under llama.cpp, wholly on HTP0 or wholly on the CPU, with one host thread. Failures throw.
class LanguageModel {
public:
    enum class Device { kNpu, kCpu };

    LanguageModel(const std::string& path, Device device);

    [[nodiscard]] bool has_vocabulary() const;
    // A question in chat form, or just the first tokens if the model has no vocabulary.
    [[nodiscard]] std::vector<llama_token> prompt() const;

    // Continues the sequence, and returns the logits that follow each token.
    std::vector<std::vector<float>> decode(std::span<const llama_token> tokens);

    // The nodes of the last graph that the scheduler gave to the CPU.
    [[nodiscard]] const std::vector<std::string>& cpu_nodes() const { return cpu_nodes_; }

private:
    llama_model_ptr model_;
    llama_context_ptr context_;
    llama_pos position_ = 0;
    std::vector<std::string> cpu_nodes_;
};

llama_token top_token(const std::vector<float>& logits);

}  // namespace basalt::tools
