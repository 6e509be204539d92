#include "sim/isa/table.h"

#include <algorithm>
#include <stdexcept>

namespace sim::isa {
namespace {

template <class Visit>
void for_each_part(std::string_view text, char separator, Visit visit) {
    for (size_t start = 0; start <= text.size();) {
        const size_t end = std::min(text.find(separator, start), text.size());
        visit(text.substr(start, end - start));
        start = end + 1;
    }
}

void expand_braces(const std::string& name, std::vector<std::string>& names) {
    const size_t open = name.find('{');
    if (open == std::string::npos) return names.push_back(name);
    const size_t close = name.find('}', open);
    for_each_part(std::string_view(name).substr(open + 1, close - open - 1), ',', [&](std::string_view choice) {
        expand_braces(std::string(name).replace(open, close - open + 1, choice), names);
    });
}

}  // namespace

Step Step::with_args(std::initializer_list<Arg> operands) const {
    if (operands.size() != operand_count) throw std::logic_error("a step has the wrong number of operands");
    Step step = *this;
    std::ranges::copy(operands, step.args.begin());
    return step;
}

Step Step::forwarded(Forwarding how) const {
    Step step = *this;
    step.forwarding = how;
    return step;
}

// Out of line, because a thousand inlined copies would double the time to compile the families.
Definition::Definition(const Step& step) : steps{step} {}
Definition::Definition(std::initializer_list<Step> list) : steps(list) {}
Definition::Definition(const Definition& other) = default;
Definition& Definition::operator=(const Definition& other) = default;
Definition::~Definition() = default;

void Definition::prepend(const Step& step) { steps.insert(steps.begin(), step); }

Definition Definition::when(Condition predicate) const {
    Definition definition = *this;
    definition.is_conditional = true;
    definition.condition = predicate;
    return definition;
}

Definition accumulating(const Step& combine, const Step& step) {
    const int results = step.result_count;
    Definition definition = step;
    for (int i = results; i < step.operand_count; ++i) {
        Arg& input = definition.steps[0].args[i];
        if (input.kind == Arg::Kind::operand) input.value += results;
    }
    for (int i = 0; i < results; ++i) {
        definition.steps[0].args[i] = temp(i);
        definition.steps.push_back(combine(i, results + i, temp(i)));
    }
    return definition;
}

std::vector<std::string> expand(std::string_view names) {
    std::vector<std::string> expanded;
    for_each_part(names, ' ', [&](std::string_view name) { expand_braces(std::string(name), expanded); });
    return expanded;
}

Table::Table(const Chip& chip) : chip_(chip) {
    for (const auto define : {define_arithmetic,     define_bits,       define_branches,       define_compares,
                              define_duplexes,       define_float,      define_float_steps,    define_loads_and_stores,
                              define_multiplies,     define_packed,     define_system,         define_hvx_arithmetic,
                              define_hvx_float,      define_hvx_memory, define_hvx_multiplies, define_hvx_permutes,
                              define_hvx_predicates, define_hvx_qfloat, define_hvx_qfloat_v79, define_hvx_shifts}) {
        define(*this);
    }
}

const Table& Table::of(const Chip& chip) {
    // Never destroyed: the host may call in from its own static destructors.
    static auto* const tables = new std::map<u32, Table>;
    const auto found = tables->find(chip.architecture);
    return (found != tables->end() ? found : tables->emplace(chip.architecture, Table(chip)).first)->second;
}

void Table::add(std::string_view names, const Definition& definition) {
    for (const std::string& name : expand(names)) {
        if (!definitions_.emplace(name, definition).second) throw std::logic_error(name + " is defined twice");
    }
}

void Table::add(std::string_view names, const Step& step) { add(names, Definition(step)); }

void Table::add(std::string_view names, std::initializer_list<Step> steps) { add(names, Definition(steps)); }

void Table::add_conditional(std::string_view names, const Definition& definition) {
    for (const std::string& name : expand(names)) {
        const auto spelt = [&](const char* form) { return std::string(name).replace(name.find('?'), 1, form); };
        add(spelt("t"), definition.when({.sense = true, .is_new = false}));
        add(spelt("f"), definition.when({.sense = false, .is_new = false}));
        add(spelt("tnew"), definition.when({.sense = true, .is_new = true}));
        add(spelt("fnew"), definition.when({.sense = false, .is_new = true}));
    }
}

void Table::forbid(std::string_view names, std::string_view rule) {
    for (const std::string& name : expand(names)) forbidden_.emplace(name, rule);
}

const Definition* Table::find(std::string_view name) const {
    const auto found = definitions_.find(name);
    return found == definitions_.end() ? nullptr : &found->second;
}

std::string_view Table::rule_against(std::string_view name) const {
    const auto found = forbidden_.find(name);
    return found == forbidden_.end() ? "unknown instruction" : found->second;
}

}  // namespace sim::isa
