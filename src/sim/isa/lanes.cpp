#include "sim/isa/lanes.h"

namespace sim::isa {

std::string with_suffix(std::string_view names, bool is_signed, size_t size) {
    const std::string suffix = std::string(is_signed ? "" : "u") + "bhw"[std::countr_zero(size)];
    std::string result;
    for (const char letter : names) result += letter == '%' ? suffix : std::string(1, letter);
    return result;
}

}  // namespace sim::isa
