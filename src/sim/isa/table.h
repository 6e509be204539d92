// The instructions that the simulator knows on one chip, by LLVM's opcode names.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/isa/step.h"

namespace sim::isa {

// An instruction's predicate is its first predicate operand, or else P0. Steps do not count it among the operands.
struct Condition {
    bool sense;
    bool is_new;
};

struct Definition {
    Definition() = default;
    Definition(const Step& step);
    Definition(std::initializer_list<Step> list);
    Definition(const Definition& other);
    Definition& operator=(const Definition& other);
    ~Definition();

    void prepend(const Step& step);
    Definition when(Condition predicate) const;

    std::vector<Step> steps;
    bool is_conditional = false;
    Condition condition{};
};

// Turns "d = f(inputs)" into "x = combine(x, f(inputs))", for one result or a pair.
Definition accumulating(const Step& combine, const Step& step);

// Expands a list of names, in which "a{b,c}" stands for "ab ac".
std::vector<std::string> expand(std::string_view names);

class Table {
public:
    static const Table& of(const Chip& chip);

    const Chip& chip() const { return chip_; }

    // A name may end in ":REGISTER", to define the instruction for that special register alone.
    void add(std::string_view names, const Definition& definition);
    void add(std::string_view names, const Step& step);
    void add(std::string_view names, std::initializer_list<Step> steps);
    // Adds four predicated forms, replacing '?' with t, f, tnew and fnew.
    void add_conditional(std::string_view names, const Definition& definition);
    // Instructions that must not be used, although they exist.
    void forbid(std::string_view names, std::string_view rule);

    const Definition* find(std::string_view name) const;
    // Why there is no definition of this name.
    std::string_view rule_against(std::string_view name) const;
    const auto& definitions() const { return definitions_; }

private:
    explicit Table(const Chip& chip);

    Chip chip_;
    std::map<std::string, Definition, std::less<>> definitions_;
    std::map<std::string, std::string_view, std::less<>> forbidden_;
};

void define_arithmetic(Table& table);
void define_bits(Table& table);
void define_branches(Table& table);
void define_compares(Table& table);
void define_duplexes(Table& table);
void define_float(Table& table);
void define_float_steps(Table& table);
void define_loads_and_stores(Table& table);
void define_multiplies(Table& table);
void define_packed(Table& table);
void define_system(Table& table);
void define_hvx_arithmetic(Table& table);
void define_hvx_float(Table& table);
void define_hvx_memory(Table& table);
void define_hvx_multiplies(Table& table);
void define_hvx_permutes(Table& table);
void define_hvx_predicates(Table& table);
void define_hvx_qfloat(Table& table);
void define_hvx_qfloat_v79(Table& table);
void define_hvx_shifts(Table& table);

}  // namespace sim::isa
