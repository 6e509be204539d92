// A broken rule. It unwinds to the driver, which reports it and ends the session.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>

namespace sim {

struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fault(std::string_view rule, fmt::format_string<Args...> detail,
                                                  Args... args) {
    throw Fault(fmt::format("{}: {}", rule, fmt::vformat(detail, fmt::make_format_args(args...))));
}

}  // namespace sim
