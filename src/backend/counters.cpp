#include "backend/counters.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <string>

namespace basalt::backend {
namespace {

struct Field {
    std::string_view name;
    int64_t Counters::* value;
};

constexpr std::array kFields{
    Field{"graphs", &Counters::graphs},
    Field{"npu_nodes", &Counters::npu_nodes},
    Field{"repacked_matmuls", &Counters::repacked_matmuls},
    Field{"extended_operands", &Counters::extended_operands},
    Field{"cpu_fallbacks", &Counters::cpu_fallbacks},
};

}  // namespace

int64_t Counters::named(std::string_view name) const {
    const auto* field = std::ranges::find(kFields, name, &Field::name);
    return field != kFields.end() ? this->*field->value : -1;
}

void Counters::add(const Counters& more) {
    for (const Field& field : kFields) this->*field.value += more.*field.value;
}

void Counters::append_to_journal() const {
    const char* path = std::getenv("BASALT_JOURNAL");
    if (path == nullptr) return;
    std::string line;
    for (const Field& field : kFields) {
        line += (line.empty() ? "{\"" : ",\"") + std::string(field.name) + "\":" + std::to_string(this->*field.value);
    }
    std::ofstream(path, std::ios::app) << line + "}\n";
}

}  // namespace basalt::backend
