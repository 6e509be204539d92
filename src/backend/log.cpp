#include "backend/log.h"

#include <array>
#include <cstdio>
#include <cstring>

#include "ggml-impl.h"

namespace basalt::backend {

void log(ggml_log_level level, std::string_view message) {
    ggml_log_internal(level, "basalt: %.*s\n", static_cast<int>(message.size()), message.data());
}

std::string quoted(std::string_view text) {
    std::string result = "'";
    for (const unsigned char c : text) {
        std::array<char, 5> escaped{static_cast<char>(c)};
        if (c < 0x20 || c == 0x7f) std::snprintf(escaped.data(), escaped.size(), "\\x%02x", c);
        result += escaped.data();
    }
    return result + "'";
}

std::string describe(const ggml_tensor& node) {
    return std::string(ggml_op_desc(&node)) + ' ' + quoted({node.name, strnlen(node.name, sizeof node.name)});
}

}  // namespace basalt::backend
