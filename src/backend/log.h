#pragma once

#include <string>
#include <string_view>

#include "ggml.h"

namespace basalt::backend {

// One message, through ggml's log.
void log(ggml_log_level level, std::string_view message);

// Users' text in quotes, with control characters escaped so that it cannot pass for a line of the log.
std::string quoted(std::string_view text);

inline std::string bad_index(int64_t index) { return "the row index " + std::to_string(index) + " is out of range"; }

// As in: MUL_MAT 'ffn_up-0'
std::string describe(const ggml_tensor& node);

}  // namespace basalt::backend
