// Writes a Llama-architecture GGUF for the demo and the tests, without the PyTorch that llama.cpp's converter needs.
//
//   basalt-make-model OUT.gguf FOLDER   from SmolLM2's config.json, tokenizer files and BF16 model.safetensors
//   basalt-make-model OUT.gguf          with random weights and no vocabulary
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <random>
#include <span>

#include "ggml-cpp.h"

namespace {

using nlohmann::json;

// Gives the values of the tensor with this Hugging Face name.
using Weights = std::function<void(const std::string& name, std::span<float> values)>;

class LlamaWriter {
public:
    LlamaWriter(const json& config, const char* name) : config_(config) {
        gguf_set_val_str(file(), "general.architecture", "llama");
        gguf_set_val_str(file(), "general.name", name);
        for (const auto& [key, source] : {std::pair{"llama.block_count", "num_hidden_layers"},
                                          {"llama.context_length", "max_position_embeddings"},
                                          {"llama.embedding_length", "hidden_size"},
                                          {"llama.feed_forward_length", "intermediate_size"},
                                          {"llama.attention.head_count", "num_attention_heads"},
                                          {"llama.attention.head_count_kv", "num_key_value_heads"},
                                          {"llama.vocab_size", "vocab_size"}}) {
            gguf_set_val_u32(file(), key, config.at(source));
        }
        gguf_set_val_f32(file(), "llama.rope.freq_base", config.at("rope_theta"));
        gguf_set_val_f32(file(), "llama.attention.layer_norm_rms_epsilon", config.at("rms_norm_eps"));
    }

    gguf_context* file() { return file_.get(); }

    // The output layer shares the embedding.
    void write(const std::string& path, const Weights& weights) {
        const int64_t width = config_.at("hidden_size");
        const int64_t inner = config_.at("intermediate_size");
        const int64_t head = width / config_.at("num_attention_heads").get<int64_t>();
        const int64_t cache_width = head * config_.at("num_key_value_heads").get<int64_t>();

        add(weights, "token_embd", "embed_tokens", width, config_.at("vocab_size"));
        add(weights, "output_norm", "norm", width, 1);
        for (int layer = 0; layer < config_.at("num_hidden_layers"); ++layer) {
            const auto add_to_layer = [&](const char* name, const char* source, int64_t columns, int64_t rows) {
                return add(weights, fmt::format("blk.{}.{}", layer, name), fmt::format("layers.{}.{}", layer, source),
                           columns, rows);
            };
            add_to_layer("attn_norm", "input_layernorm", width, 1);
            pair_rotated_rows(add_to_layer("attn_q", "self_attn.q_proj", width, width), width, head);
            pair_rotated_rows(add_to_layer("attn_k", "self_attn.k_proj", width, cache_width), width, head);
            add_to_layer("attn_v", "self_attn.v_proj", width, cache_width);
            add_to_layer("attn_output", "self_attn.o_proj", width, width);
            add_to_layer("ffn_norm", "post_attention_layernorm", width, 1);
            add_to_layer("ffn_gate", "mlp.gate_proj", width, inner);
            add_to_layer("ffn_up", "mlp.up_proj", width, inner);
            add_to_layer("ffn_down", "mlp.down_proj", inner, width);
        }
        if (!gguf_write_to_file(file(), path.c_str(), false)) throw std::runtime_error("cannot write " + path);
    }

private:
    std::span<float> add(const Weights& weights, const std::string& name, const std::string& source, int64_t columns,
                         int64_t rows) {
        const ggml_context_ptr context(ggml_init({ggml_tensor_overhead(), nullptr, true}));
        ggml_tensor* tensor =
            ggml_set_name(ggml_new_tensor_2d(context.get(), GGML_TYPE_F32, columns, rows), (name + ".weight").c_str());
        std::vector<float>& values = storage_.emplace_back(columns * rows);
        weights("model." + source + ".weight", values);
        tensor->data = values.data();
        gguf_add_tensor(file(), tensor);
        return values;
    }

    // Transformers rotates row i of a head with row i + head / 2; llama.cpp rotates neighbours.
    static void pair_rotated_rows(std::span<float> values, int64_t columns, int64_t head) {
        const std::vector<float> before(values.begin(), values.end());
        for (int64_t row = 0; row < std::ssize(values) / columns; ++row) {
            const int64_t source = row - row % head + row % head / 2 + row % 2 * (head / 2);
            std::copy_n(&before[source * columns], columns, &values[row * columns]);
        }
    }

    const json& config_;
    gguf_context_ptr file_{gguf_init_empty()};
    std::vector<std::vector<float>> storage_;
};

std::ifstream open(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    file.exceptions(std::ios::failbit);
    return file;
}

void set_strings(gguf_context* file, const char* key, const std::vector<std::string>& strings) {
    std::vector<const char*> pointers;
    pointers.reserve(strings.size());
    for (const std::string& text : strings) pointers.push_back(text.c_str());
    gguf_set_arr_str(file, key, pointers.data(), pointers.size());
}

void add_tokenizer(gguf_context* file, const std::filesystem::path& folder, const json& config) {
    constexpr int32_t kNormal = 1;
    constexpr int32_t kControl = 3;
    const json tokenizer = json::parse(open(folder / "tokenizer.json"));
    std::vector<std::string> tokens(config.at("vocab_size").get<size_t>());
    std::vector<int32_t> kinds(tokens.size(), kNormal);
    for (const auto& [text, id] : tokenizer.at("model").at("vocab").items()) tokens.at(id) = text;
    for (const json& added : tokenizer.at("added_tokens")) kinds.at(added.at("id")) = kControl;

    gguf_set_val_str(file, "tokenizer.ggml.model", "gpt2");
    gguf_set_val_str(file, "tokenizer.ggml.pre", "smollm");
    set_strings(file, "tokenizer.ggml.tokens", tokens);
    set_strings(file, "tokenizer.ggml.merges", tokenizer.at("model").at("merges"));
    gguf_set_arr_data(file, "tokenizer.ggml.token_type", GGUF_TYPE_INT32, kinds.data(), kinds.size());
    gguf_set_val_u32(file, "tokenizer.ggml.bos_token_id", config.at("bos_token_id"));
    gguf_set_val_u32(file, "tokenizer.ggml.eos_token_id", config.at("eos_token_id"));
    gguf_set_val_bool(file, "tokenizer.ggml.add_bos_token", false);
    const std::string chat = json::parse(open(folder / "tokenizer_config.json")).at("chat_template");
    gguf_set_val_str(file, "tokenizer.chat_template", chat.c_str());
}

void convert(const std::string& path, const std::filesystem::path& folder) {
    const json config = json::parse(open(folder / "config.json"));
    LlamaWriter writer(config, "SmolLM2 135M Instruct");
    add_tokenizer(writer.file(), folder, config);

    std::ifstream tensors = open(folder / "model.safetensors");
    uint64_t index_bytes = 0;
    tensors.read(reinterpret_cast<char*>(&index_bytes), sizeof index_bytes);
    std::string index_text(index_bytes, '\0');
    tensors.read(index_text.data(), std::ssize(index_text));
    const json index = json::parse(index_text);

    writer.write(path, [&](const std::string& name, std::span<float> values) {
        const auto [first, end] = index.at(name).at("data_offsets").get<std::array<int64_t, 2>>();
        if (index.at(name).at("dtype") != "BF16" || end - first != 2 * std::ssize(values)) {
            throw std::runtime_error(name + " is not BF16 of the expected size");
        }
        std::vector<ggml_bf16_t> stored(values.size());
        tensors.seekg(static_cast<int64_t>(sizeof index_bytes + index_bytes) + first);
        tensors.read(reinterpret_cast<char*>(stored.data()), end - first);
        ggml_bf16_to_fp32_row(stored.data(), values.data(), std::ssize(values));
    });
}

void generate(const std::string& path) {
    const json config{
        {"num_hidden_layers", 4},   {"max_position_embeddings", 512}, {"hidden_size", 576}, {"intermediate_size", 1536},
        {"num_attention_heads", 9}, {"num_key_value_heads", 3},       {"vocab_size", 2000}, {"rope_theta", 1e5},
        {"rms_norm_eps", 1e-5}};
    LlamaWriter writer(config, "Random weights");
    gguf_set_val_str(writer.file(), "tokenizer.ggml.model", "no_vocab");
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same model every time
    writer.write(path, [&](const std::string& name, std::span<float> values) {
        std::normal_distribution<float> normal(name.ends_with("norm.weight") ? 1 : 0, 0.04F);
        for (float& value : values) value = normal(random);
    });
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc == 2) {
        generate(argv[1]);
    } else if (argc == 3) {
        convert(argv[1], argv[2]);
    } else {
        throw std::runtime_error("usage: basalt-make-model OUT.gguf [SMOLLM2_FOLDER]");
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "basalt-make-model: {}\n", error.what());
    return 1;
}
