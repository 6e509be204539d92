#include "plan/job.h"

#include <string>

namespace basalt::plan {

wire::Type wire_type(ggml_type type) {
    switch (type) {
    case GGML_TYPE_F32: return wire::Type::kF32;
    case GGML_TYPE_F16: return wire::Type::kF16;
    case GGML_TYPE_I32: return wire::Type::kI32;
    case GGML_TYPE_Q4_0: return wire::Type::kQ4_0;
    case GGML_TYPE_Q8_0: return wire::Type::kQ8_0;
    default: return wire::Type::kOpaque;
    }
}

wire::Type type_among(const ggml_tensor& tensor, std::initializer_list<ggml_type> types, const char* role) {
    if (std::ranges::find(types, tensor.type) == types.end()) {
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
