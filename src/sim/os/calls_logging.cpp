// Printing from the DSP.
#include <fmt/printf.h>

#include "sim/os/system_calls.h"

namespace sim {
namespace {

// The variable arguments of a call, which are all on the stack.
class VariableArguments {
public:
    explicit VariableArguments(const Call& call) : memory_(call.memory), next_(call.thread.cpu.r[kSp]) {}

    template <class T>
    T take() {
        next_ = round_up(next_, sizeof(T)) + sizeof(T);
        return memory_.load<T>(next_ - sizeof(T));
    }

    std::string take_string() { return memory_.read_string(take<u32>()); }

private:
    Memory& memory_;
    u32 next_;
};

// `conversion` runs from the percent sign to the letter.
std::string convert(std::string conversion, VariableArguments& arguments) {
    const bool is_wide = conversion.find("ll") != std::string::npos || conversion.find('j') != std::string::npos;
    std::erase_if(conversion, [](char letter) { return std::string_view("ljzt").find(letter) != std::string::npos; });
    for (size_t star = 0; (star = conversion.find('*')) != std::string::npos;) {
        conversion.replace(star, 1, std::to_string(arguments.take<s32>()));
    }
    switch (conversion.back()) {
    case '%': return "%";
    case 's': return fmt::sprintf(conversion, arguments.take_string());
    case 'p': return fmt::format("{:#x}", arguments.take<u32>());
    case 'e':
    case 'f':
    case 'g': return fmt::sprintf(conversion, arguments.take<double>());
    default:
        return is_wide ? fmt::sprintf(conversion, arguments.take<s64>())
                       : fmt::sprintf(conversion, arguments.take<s32>());
    }
}

std::string format(std::string_view pattern, VariableArguments arguments) try {
    std::string text;
    for (size_t start = 0; (start = pattern.find('%')) != std::string::npos;) {
        const size_t end = pattern.find_first_of("%cdefgiopsuxX", start + 1);
        if (end == std::string::npos) break;
        text.append(pattern.substr(0, start)) +=
            convert(std::string(pattern.substr(start, end + 1 - start)), arguments);
        pattern.remove_prefix(end + 1);
    }
    return text.append(pattern);
} catch (const fmt::format_error& error) {
    fault("bad system call", "HAP_debug_v2 has a bad format: {}", error.what());
}

}  // namespace

void define_logging(SystemCalls& calls) {
    calls.add("HAP_debug_v2", [](Call& call) -> u64 {
        std::string text = format(call.memory.read_string(call.word(3)), VariableArguments(call));
        if (!text.ends_with('\n')) text += '\n';
        std::fputs(fmt::format("dsp: {}:{}: {}", call.memory.read_string(call.word(1)), call.word(2), text).c_str(),
                   stderr);
        return 0;
    });
}

}  // namespace sim
