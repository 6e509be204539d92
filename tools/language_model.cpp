#include "language_model.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <string_view>

namespace basalt::tools {
namespace {

constexpr std::string_view kPrompt =
    "<|im_start|>system\nYou are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>\n"
    "<|im_start|>user\nExplain in detail how volcanoes form.<|im_end|>\n<|im_start|>assistant\n";
constexpr size_t kNumberedPromptTokens = 32;
constexpr uint32_t kContextTokens = 512;

bool note_cpu_node(ggml_tensor* node, bool /*ask*/, void* names) {
    const bool renames = node->op == GGML_OP_VIEW || node->op == GGML_OP_RESHAPE || node->op == GGML_OP_PERMUTE ||
                         node->op == GGML_OP_TRANSPOSE;
    if (!renames && (node->flags & GGML_TENSOR_FLAG_COMPUTE) != 0 && ggml_backend_buffer_is_host(node->buffer)) {
        static_cast<std::vector<std::string>*>(names)->push_back(std::string(ggml_op_desc(node)) + " of " +
                                                                 node->src[0]->name);
    }
    // Asking to see no results leaves the graph in one piece.
    return false;
}

}  // namespace

LanguageModel::LanguageModel(const std::string& path, Device device) {
    if (ggml_backend_reg_by_name("HTP") == nullptr) ggml_backend_load_all();
    llama_log_set(
        [](ggml_log_level level, const char* text, void*) {
            if (level == GGML_LOG_LEVEL_ERROR) std::fputs(text, stderr);
        },
        nullptr);

    std::array<ggml_backend_dev_t, 2> devices{};
    if (device == Device::kNpu) {
        devices[0] = ggml_backend_dev_by_name("HTP0");
        if (devices[0] == nullptr) throw std::runtime_error("there is no HTP0: run this under `basalt exec`");
    }
    llama_model_params model = llama_model_default_params();
    model.devices = devices.data();
    model.n_gpu_layers = device == Device::kNpu ? -1 : 0;
    model_.reset(llama_model_load_from_file(path.c_str(), model));
    if (model_ == nullptr) throw std::runtime_error("llama.cpp cannot load " + path);

    llama_context_params context = llama_context_default_params();
    context.n_ctx = context.n_batch = kContextTokens;
    context.n_threads = context.n_threads_batch = 1;
    context.cb_eval = note_cpu_node;
    context.cb_eval_user_data = &cpu_nodes_;
    context_.reset(llama_init_from_model(model_.get(), context));
    if (context_ == nullptr) throw std::runtime_error("llama.cpp cannot make a context for " + path);
}

bool LanguageModel::has_vocabulary() const {
    return llama_vocab_type(llama_model_get_vocab(model_.get())) != LLAMA_VOCAB_TYPE_NONE;
}

std::vector<llama_token> LanguageModel::prompt() const {
    const llama_vocab* vocabulary = llama_model_get_vocab(model_.get());
    std::vector<llama_token> tokens(has_vocabulary() ? kContextTokens : kNumberedPromptTokens);
    if (has_vocabulary()) {
        tokens.resize(
            llama_tokenize(vocabulary, kPrompt.data(), kPrompt.size(), tokens.data(), kContextTokens, true, true));
    } else {
        std::iota(tokens.begin(), tokens.end(), 0);
    }
    return tokens;
}

llama_token top_token(const std::vector<float>& logits) {
    return static_cast<llama_token>(std::ranges::max_element(logits) - logits.begin());
}

std::vector<std::vector<float>> LanguageModel::decode(std::span<const llama_token> tokens) {
    llama_batch batch = llama_batch_init(static_cast<int32_t>(tokens.size()), 0, 1);
    for (const llama_token token : tokens) {
        const int32_t i = batch.n_tokens++;
        batch.token[i] = token;
        batch.pos[i] = position_++;
        batch.n_seq_id[i] = 1;
        batch.seq_id[i][0] = 0;
        batch.logits[i] = 1;
    }
    cpu_nodes_.clear();
    const int32_t status = llama_decode(context_.get(), batch);
    llama_batch_free(batch);
    if (status != 0) throw std::runtime_error("llama_decode failed");

    const int32_t vocabulary = llama_vocab_n_tokens(llama_model_get_vocab(model_.get()));
    std::vector<std::vector<float>> logits;
    for (int32_t i = 0; i < std::ssize(tokens); ++i) {
        const float* row = llama_get_logits_ith(context_.get(), i);
        logits.emplace_back(row, row + vocabulary);
    }
    return logits;
}

}  // namespace basalt::tools
