// Which opcodes are not compared with QEMU, and what tests them instead.
#pragma once

#include <set>
#include <string>

#include "bench.h"
#include "sim/isa/table.h"

namespace sim::test {

inline std::set<std::string> opcode_set(std::string_view names) {
    const std::vector<std::string> expanded = isa::expand(names);
    return {expanded.begin(), expanded.end()};
}

// QEMU 7.2 lacks these or gets them wrong. table_test.cpp has a row for each.
inline const std::set<std::string> kTestedByTable = opcode_set(
    "J2_{callrh,jumprh} L2_loadw_aq L4_loadd_aq S2_storew_rl_{at,st}_vi S4_stored_rl_{at,st}_vi "
    "V6_v{assign,combine}_tmp V6_vasrv{uhub,wuh}{,rnd}sat V6_vmpyuhvs V6_vS32b_srls_{pi,ppu}");

// These mean nothing in QEMU's user mode. Scenarios in the guest library use each.
inline const std::set<std::string> kTestedByScenario = opcode_set(
    "J2_pause R6_release_{at,st}_vi Y6_dm{start,link,poll,wait} "
    "A4_tfrcpp:{UPCYCLE,UTIMER,PKTCOUNT} A2_tfrcrr:{UPCYCLE,UTIMER,PKTCOUNT}{LO,HI}");

// qfloat_test.cpp has reference vectors for each opcode that names a floating-point type.
inline bool is_tested_by_vectors(std::string_view opcode) {
    const auto mentions = [&](std::string_view type) { return opcode.find(type) != std::string_view::npos; };
    return opcode.starts_with("V6_") && (mentions("qf") || mentions("sf") || mentions("hf"));
}

inline bool is_compared_with_qemu(const std::string& opcode) {
    return isa::Table::of(kOracleChip).find(opcode) && !kTestedByTable.contains(opcode) &&
           !kTestedByScenario.contains(opcode) && !is_tested_by_vectors(opcode);
}

}  // namespace sim::test
