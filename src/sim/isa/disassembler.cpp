#include "sim/isa/disassembler.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

extern "C" void LLVMInitializeHexagonTargetInfo();
extern "C" void LLVMInitializeHexagonTargetMC();
extern "C" void LLVMInitializeHexagonDisassembler();

namespace sim::isa {
namespace {

using Kind = Operand::Kind;

constexpr size_t kMaxPacketWords = 4;
enum ParseBits : u32 { kDuplex, kNotEnd, kLoopEnd, kPacketEnd };

// LLVM frees what it decodes only with its context.
constexpr u32 kPacketsPerContext = 1 << 16;

constexpr std::pair<llvm::StringRef, Kind> kRegisterClasses[] = {
    {"IntRegs", Kind::general},        {"DoubleRegs", Kind::general_pair},
    {"PredRegs", Kind::predicate},     {"CtrRegs", Kind::control},
    {"CtrRegs64", Kind::control_pair}, {"HvxVR", Kind::vector},
    {"HvxWR", Kind::vector},           {"HvxQR", Kind::mask},
};

constexpr llvm::StringRef kPlainControlRegisters[] = {"SA0", "LC0", "SA1", "LC1",  "M0",   "M1",   "UGP",
                                                      "GP",  "CS0", "CS1", "C1_0", "C3_2", "C7_6", "CS"};

u32 parse_bits(u32 word) { return field(word, 15, 14); }

const llvm::Target& hexagon_target(const llvm::Triple& triple) {
    [[maybe_unused]] static const bool is_registered = [] {
        LLVMInitializeHexagonTargetInfo();
        LLVMInitializeHexagonTargetMC();
        LLVMInitializeHexagonDisassembler();
        return true;
    }();
    std::string error;
    return *llvm::TargetRegistry::lookupTarget(triple, error);
}

}  // namespace

struct Disassembler::Llvm {
    struct Register {
        Kind kind = Kind::other;
        bool is_vector_pair = false;
        bool is_special = true;
    };

    explicit Llvm(const std::string& chip)
        : registers(target.createMCRegInfo(triple)),
          opcodes(target.createMCInstrInfo()),
          assembly(target.createMCAsmInfo(*registers, triple, options)),
          subtarget(target.createMCSubtargetInfo(triple, "hexagon" + chip,
                                                 "+hvx" + chip + ",+hvx-length128b,+hvx-qfloat,+hvx-ieee-fp")),
          context(triple, assembly.get(), registers.get(), subtarget.get()),
          disassembler(target.createMCDisassembler(*subtarget, context)),
          classified(registers->getNumRegs()) {
        for (const llvm::MCRegisterClass& members : registers->regclasses()) {
            for (const auto& [name, kind] : kRegisterClasses) {
                if (name != registers->getRegClassName(&members)) continue;
                for (const llvm::MCPhysReg member : members) {
                    classified[member] = {kind, name == "HvxWR", is_special(kind, registers->getName(member))};
                }
            }
        }
    }

    static bool is_special(Kind kind, llvm::StringRef name) {
        const bool is_control = kind == Kind::control || kind == Kind::control_pair;
        return is_control ? !llvm::is_contained(kPlainControlRegisters, name) : name == "VTMP";
    }

    void add_register(llvm::MCRegister number, Instruction& instruction) const {
        const Register& info = classified[number.id()];
        const u32 encoding = registers->getEncodingValue(number);
        if (info.is_special) instruction.name.append(":").append(registers->getName(number));
        instruction.operands.push_back({info.kind, encoding});
        // An odd number names a reversed pair.
        if (info.is_vector_pair) instruction.operands.push_back({info.kind, encoding ^ 1});
    }

    void add_instruction(const llvm::MCInst& decoded, Packet& packet) const {
        const llvm::StringRef name = opcodes->getName(decoded.getOpcode());
        if (name == "A4_ext") return;
        if (name.starts_with("Duplex")) {
            add_instruction(*decoded.getOperand(1).getInst(), packet);
            add_instruction(*decoded.getOperand(0).getInst(), packet);
            return;
        }
        Instruction& instruction = packet.instructions.emplace_back(Instruction{name.str(), {}});
        for (const llvm::MCOperand& operand : decoded) {
            if (operand.isReg()) {
                add_register(operand.getReg(), instruction);
                continue;
            }
            int64_t value = operand.isImm() ? operand.getImm() : 0;
            if (operand.isExpr()) operand.getExpr()->evaluateAsAbsolute(value);
            instruction.operands.push_back({Kind::immediate, static_cast<u32>(value)});
        }
    }

    llvm::Triple triple{"hexagon-unknown-none-elf"};
    const llvm::Target& target = hexagon_target(triple);
    llvm::MCTargetOptions options;
    std::unique_ptr<llvm::MCRegisterInfo> registers;
    std::unique_ptr<llvm::MCInstrInfo> opcodes;
    std::unique_ptr<llvm::MCAsmInfo> assembly;
    std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
    llvm::MCContext context;
    std::unique_ptr<llvm::MCDisassembler> disassembler;
    std::vector<Register> classified;
};

Disassembler::Disassembler(const Chip& chip) : chip_(chip) {}

Disassembler::~Disassembler() = default;

size_t packet_length(std::span<const u32> words) {
    const size_t limit = std::min(words.size(), kMaxPacketWords);
    for (size_t i = 0; i < limit; ++i) {
        if (parse_bits(words[i]) == kDuplex || parse_bits(words[i]) == kPacketEnd) return i + 1;
    }
    return limit;
}

std::optional<Packet> Disassembler::decode(std::span<const u32> words, u32 address) {
    if (packets_decoded_++ % kPacketsPerContext == 0) llvm_ = std::make_unique<Llvm>(std::string(chip_.name));

    words = words.first(packet_length(words));
    const llvm::ArrayRef bytes(reinterpret_cast<const u8*>(words.data()), words.size_bytes());
    llvm::MCInst bundle;
    uint64_t size = 0;
    const auto status = llvm_->disassembler->getInstructionBundle(bundle, size, bytes, address, llvm::nulls());
    if (status != llvm::MCDisassembler::Success) return std::nullopt;

    Packet packet{.address = address,
                  .size = static_cast<u32>(words.size_bytes()),
                  .ends_loop0 = parse_bits(words[0]) == kLoopEnd,
                  .ends_loop1 = words.size() > 1 && parse_bits(words[1]) == kLoopEnd,
                  .instructions = {}};
    for (const llvm::MCOperand& member : bundle) {
        if (member.isInst()) llvm_->add_instruction(*member.getInst(), packet);
    }
    return packet;
}

}  // namespace sim::isa
