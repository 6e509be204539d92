#include "plan/job.h"

#include <string>

namespace basalt::plan {

wire::Type wire_type(ggml_type type) {
    using enum wire::Type;
    using Entry = std::pair<ggml_type, wire::Type>;
    static constexpr auto kTypes = std::to_array<Entry>({
        {GGML_TYPE_F32, kF32},     {GGML_TYPE_F16, kF16},      {GGML_TYPE_BF16, kBf16},    {GGML_TYPE_F8_E4M3, kFp8},
        {GGML_TYPE_I32, kI32},     {GGML_TYPE_Q4_0, kQ4_0},    {GGML_TYPE_Q8_0, kQ8_0},    {GGML_TYPE_Q1_0, kQ1_0},
        {GGML_TYPE_Q2_0, kQ2_0},   {GGML_TYPE_Q4_1, kQ4_1},    {GGML_TYPE_Q5_0, kQ5_0},    {GGML_TYPE_Q5_1, kQ5_1},
        {GGML_TYPE_Q2_K, kQ2_K},   {GGML_TYPE_Q3_K, kQ3_K},    {GGML_TYPE_Q4_K, kQ4_K},    {GGML_TYPE_Q5_K, kQ5_K},
        {GGML_TYPE_Q6_K, kQ6_K},   {GGML_TYPE_IQ4_NL, kIq4Nl}, {GGML_TYPE_IQ4_XS, kIq4Xs}, {GGML_TYPE_TQ2_0, kTq2_0},
        {GGML_TYPE_MXFP4, kMxfp4}, {GGML_TYPE_NVFP4, kNvfp4},
    });
    const auto* entry = std::ranges::find(kTypes, type, &Entry::first);
    return entry != kTypes.end() ? entry->second : kOpaque;
}

wire::Type type_among(const ggml_tensor& tensor, std::initializer_list<ggml_type> types, const char* role) {
    return type_if(std::ranges::find(types, tensor.type) != types.end(), tensor, role);
}

wire::Type type_if(bool taken, const ggml_tensor& tensor, const char* role) {
    if (!taken) {
        throw Refusal(std::string("no kernel takes ") + ggml_type_name(tensor.type) + " as this op's " + role);
    }
    return wire_type(tensor.type);
}

wire::View view_of(const ggml_tensor* tensor) {
    wire::View view{};
    if (tensor == nullptr) return view;
    for (uint32_t d = 0; d < 4; ++d) {
        view.extent[d] = tensor->ne[d];
        view.stride[d] = tensor->nb[d];
    }
    view.extent[0] /= ggml_blck_size(tensor->type);
    view.element_bytes = ggml_type_size(tensor->type);
    view.present = 1;
    return view;
}

wire::Alibi alibi_for(float max_bias, uint32_t heads) {
    const uint32_t first_heads = std::bit_floor(heads);
    return {.rate = max_bias > 0 ? -max_bias / static_cast<float>(first_heads) : 0, .first_heads = first_heads};
}

}  // namespace basalt::plan
