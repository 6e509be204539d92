#include "sim/os/post_mortem.h"

#include <filesystem>
#include <fstream>

#include "sim/os/source_lines.h"

namespace sim {
namespace {

constexpr size_t kMaxFrames = 32;

const Library::Symbol* function_at(const Process& process, u32 address) {
    const LoadedLibrary* loaded = process.library_at(address);
    return loaded ? loaded->library.function_at(address - loaded->region->base) : nullptr;
}

// The faulting packet, then the calls that led to it. A return address is moved back into its call.
std::vector<u32> call_chain(const Process& process, const Cpu& cpu) {
    std::vector<u32> chain;
    for (u32 frame = cpu.r[kFp]; chain.size() < kMaxFrames;) {
        const Region& region = process.machine.memory.region_near(frame);
        if (!region.holds(frame, 8)) break;
        std::array<u32, 2> fp_and_lr{};
        std::memcpy(fp_and_lr.data(), region.at(frame), 8);
        frame = fp_and_lr[0];
        chain.push_back(fp_and_lr[1] - 4);
    }
    // A leaf function has no frame, and only LR names its caller.
    const u32 caller = cpu.r[kLr] - 4;
    if (function_at(process, caller) != function_at(process, cpu.pc) && (chain.empty() || chain[0] != caller)) {
        chain.insert(chain.begin(), caller);
    }
    chain.insert(chain.begin(), cpu.pc);
    std::erase_if(chain, [&](u32 address) { return !process.library_at(address); });
    return chain;
}

void write_registers(std::ostream& out, const Thread& thread) {
    const Cpu& cpu = thread.cpu;
    out << fmt::format("thread {} ({})\npc {:08x}\n", cpu.id, thread.name, cpu.pc);
    for (size_t i = 0; i < cpu.r.size(); ++i) out << fmt::format("r{} {:08x}\n", i, cpu.r[i]);
    for (size_t i = 0; i < cpu.p.size(); ++i) out << fmt::format("p{} {:02x}\n", i, cpu.p[i]);
    for (size_t i = 0; i < cpu.v.size(); ++i) {
        out << 'v' << i;
        for (const u32 word : std::bit_cast<Vector<u32>>(cpu.v[i])) out << fmt::format(" {:08x}", word);
        out << '\n';
    }
    for (size_t i = 0; i < cpu.q.size(); ++i) {
        out << 'q' << i << ' ';
        for (const u8 byte : cpu.q[i]) out << (byte ? '1' : '0');
        out << '\n';
    }
}

}  // namespace

std::string describe_fault(const Process& process, std::string_view what) {
    std::string text(what);
    const Thread* thread = process.running_thread();
    if (!thread) return text;

    std::string function = "no function";
    std::string backtrace;
    for (const u32 address : call_chain(process, thread->cpu)) {
        const LoadedLibrary& loaded = *process.library_at(address);
        const u32 offset = address - loaded.region->base;
        if (backtrace.empty()) function = function_name(loaded.library, offset);
        for (const std::string& line : source_lines(loaded.library, offset)) {
            backtrace += fmt::format("\n    +{:#07x} {}", offset, line);
        }
    }
    return fmt::format("{}, in {} on thread {} ({}){}", text, function, thread->cpu.id, thread->name, backtrace);
}

std::string dump(Process& process, const std::string& folder) {
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    std::ofstream registers(folder + "/registers.txt");
    for (const Thread& thread : process.scheduler.threads()) write_registers(registers, thread);
    std::ofstream vtcm(folder + "/vtcm.bin", std::ios::binary);
    for (const auto& [context, region] : process.resources.vtcm) {
        vtcm.seekp(region->base - kVtcmBase).write(reinterpret_cast<const char*>(region->host), region->size);
    }
    const bool is_written = registers.flush() && vtcm.flush();
    return fmt::format("\n    {} {}", is_written ? "registers and VTCM are in" : "cannot write a dump into", folder);
}

}  // namespace sim
