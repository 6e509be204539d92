// What the planning of every op starts from.
#pragma once

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "plan/plan.h"
#include "wire/calls.h"

namespace basalt::plan {

struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void require(bool condition, const char* reason_if_not) {
    if (!condition) throw Refusal(reason_if_not);
}

struct Job {
    const ggml_tensor& node;
    const wire::Resources& resources;
    bool repacked;
    Plan& plan;

    [[nodiscard]] const ggml_tensor& source(uint32_t number) const { return *node.src[number]; }
    [[nodiscard]] int32_t integer(uint32_t parameter) const { return node.op_params[parameter]; }
    [[nodiscard]] float real(uint32_t parameter) const { return std::bit_cast<float>(integer(parameter)); }
};

// kOpaque for a type that no kernel looks into.
wire::Type wire_type(ggml_type type);

// These refuse any other type, naming it and the operand's role.
wire::Type type_if(bool taken, const ggml_tensor& tensor, const char* role);
wire::Type type_among(const ggml_tensor& tensor, std::initializer_list<ggml_type> types, const char* role);

// An absent view for a null tensor.
wire::View view_of(const ggml_tensor* tensor);

wire::Alibi alibi_for(float max_bias, uint32_t heads);

}  // namespace basalt::plan
