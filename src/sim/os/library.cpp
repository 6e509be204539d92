#include "sim/os/library.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>

#include "sim/units/pages.h"

namespace sim {
namespace {

using namespace llvm::ELF;
using Elf = llvm::object::ELF32LEFile;

constexpr u32 kAbiVersion = 3;
constexpr u32 kIntegritySection = 0xd3574956;
constexpr u32 kMaxImageSize = 256 << 20;

void require(bool holds, std::string_view complaint) {
    if (!holds) throw LoadError(std::string(complaint));
}

template <class T>
T checked(llvm::Expected<T> value) {
    if (!value) throw LoadError("it is damaged: " + llvm::toString(value.takeError()));
    return std::move(*value);
}

// Returns the architecture.
u32 check_header(const Elf::Elf_Ehdr& header, const Chip& chip) {
    require(header.getFileClass() == ELFCLASS32 && header.getDataEncoding() == ELFDATA2LSB,
            "it is not 32-bit little-endian ELF");
    require(header.e_machine == EM_HEXAGON, "it is not for Hexagon");
    require(header.e_type == ET_DYN, "it is not a shared library");
    const u32 architecture = header.e_flags & EF_HEXAGON_ISA;
    require(architecture <= chip.architecture,
            fmt::format("it is built for v{:x}, and the chip is {}", architecture, chip.name));
    require(header.e_shnum != 0, "it has no section headers");
    return architecture;
}

// Returns the CRC of the segments.
u32 read_segments(const Elf& elf, Library& library) {
    std::vector<Elf::Elf_Phdr> segments;
    for (const Elf::Elf_Phdr& segment : checked(elf.program_headers())) {
        require(segment.p_type != PT_TLS, "it uses thread-local storage");
        if (segment.p_type == PT_LOAD) segments.push_back(segment);
    }
    require(segments.size() == 2, fmt::format("it has {} loadable segments, not two", segments.size()));
    require(segments[0].p_flags == (PF_R | PF_X) && segments[1].p_flags == (PF_R | PF_W),
            "its segments are not RX then RW");

    u32 crc = 0;
    for (const Elf::Elf_Phdr& segment : segments) {
        require(segment.p_offset % kPageSize == 0 && segment.p_vaddr % kPageSize == 0,
                "a segment is not on a 4 KiB boundary");
        require(segment.p_vaddr >= library.image.size() && segment.p_filesz <= segment.p_memsz &&
                    u64{segment.p_vaddr} + segment.p_memsz <= kMaxImageSize,
                "it is damaged: a segment has an impossible place or size");
        library.image.resize(segment.p_vaddr + segment.p_memsz);
        std::ranges::copy(checked(elf.getSegmentContents(segment)), library.image.begin() + segment.p_vaddr);
        crc = llvm::crc32(crc, llvm::ArrayRef(library.image).drop_front(segment.p_vaddr));
    }
    library.code_size = segments[0].p_vaddr + segments[0].p_filesz;
    library.data_start = segments[1].p_vaddr;
    return crc;
}

const Elf::Elf_Shdr* find_section(const Elf& elf, u32 type) {
    for (const Elf::Elf_Shdr& section : checked(elf.sections())) {
        if (section.sh_type == type) return &section;
    }
    return nullptr;
}

void check_integrity(const Elf& elf, u32 crc) {
    const Elf::Elf_Shdr* section = find_section(elf, kIntegritySection);
    require(section, "it has no integrity section");
    const llvm::ArrayRef<u8> content = checked(elf.getSectionContents(*section));
    require(content.size() == 16 && llvm::toStringRef(content).starts_with("SWIV"), "its integrity section is damaged");
    require(llvm::support::endian::read32le(&content[4]) == crc, "it is damaged: its integrity CRC does not match");
}

void check_dynamic_entries(const Elf& elf) {
    std::map<s32, u32> entries;
    for (const Elf::Elf_Dyn& entry : checked(elf.dynamicEntries())) entries[entry.getTag()] = entry.getVal();
    require(entries.contains(DT_HASH), "it has no SysV hash table");
    require(entries[DT_HEXAGON_VER] == kAbiVersion, "its DT_HEXAGON_VER is not 3");
    require(entries[DT_INIT_ARRAYSZ] == 0, "it relies on constructors");
    require(!entries.contains(DT_REL) && !entries.contains(DT_RELR), "it has relocations without addends");
}

template <class Filter>
std::vector<Library::Symbol> read_symbols(const Elf& elf, const Elf::Elf_Shdr& table, Filter is_wanted) {
    const llvm::StringRef names = checked(elf.getStringTableForSymtab(table));
    std::vector<Library::Symbol> symbols;
    for (const Elf::Elf_Sym& symbol : checked(elf.symbols(&table))) {
        if (!is_wanted(symbol)) continue;
        symbols.push_back({checked(symbol.getName(names)).str(), symbol.st_value, symbol.st_size, symbol.isDefined(),
                           symbol.getBinding() == STB_WEAK});
    }
    return symbols;
}

void read_symbol_tables(const Elf& elf, Library& library) {
    const Elf::Elf_Shdr* dynamic = find_section(elf, SHT_DYNSYM);
    const Elf::Elf_Shdr* full = find_section(elf, SHT_SYMTAB);
    require(dynamic, "it has no dynamic symbols");
    library.dynamic_symbols = read_symbols(elf, *dynamic, [](const Elf::Elf_Sym&) { return true; });
    library.functions = read_symbols(elf, full ? *full : *dynamic, [](const Elf::Elf_Sym& symbol) {
        return symbol.isDefined() && symbol.getType() == STT_FUNC;
    });
    std::ranges::sort(library.functions, {}, &Library::Symbol::address);
}

void read_relocations(const Elf& elf, Library& library) {
    for (const Elf::Elf_Shdr& section : checked(elf.sections())) {
        if (section.sh_type != SHT_RELA || !(section.sh_flags & SHF_ALLOC)) continue;
        for (const Elf::Elf_Rela& entry : checked(elf.relas(section))) {
            const u32 type = entry.getType(false);
            const u32 symbol = type == R_HEX_RELATIVE ? 0 : entry.getSymbol(false);
            require(type == R_HEX_GLOB_DAT || type == R_HEX_JMP_SLOT || type == R_HEX_RELATIVE,
                    fmt::format("it has a relocation of type {}", elf.getRelocationTypeName(type).str()));
            require(entry.r_offset >= library.data_start && u64{entry.r_offset} + 4 <= library.image.size(),
                    "it has a relocation outside its data");
            require(symbol < library.dynamic_symbols.size(), "it is damaged: a relocation names no symbol");
            library.relocations.push_back({entry.r_offset, symbol, static_cast<u32>(entry.r_addend)});
        }
    }
}

}  // namespace

Library Library::read(const std::string& path, const Chip& chip) {
    const auto contents = llvm::MemoryBuffer::getFile(path);
    if (!contents) throw LoadError(contents.getError().message());

    Library library;
    library.path = path;
    library.file = (*contents)->getBuffer();
    require(library.file.starts_with(ElfMagic), "it is not an ELF file");
    const Elf elf = checked(Elf::create(library.file));
    library.architecture = check_header(elf.getHeader(), chip);
    const u32 crc = read_segments(elf, library);
    check_dynamic_entries(elf);
    read_symbol_tables(elf, library);
    read_relocations(elf, library);
    check_integrity(elf, crc);
    return library;
}

std::vector<u8> Library::relocated(u32 base, const Resolver& resolve) const {
    const auto address_of = [&](const Symbol& symbol) {
        if (symbol.is_defined) return base + symbol.address;
        const std::optional<u32> import = resolve(symbol.name);
        require(import || symbol.is_weak, fmt::format("it imports {}, which the DSP lacks", symbol.name));
        return import.value_or(0);
    };
    std::vector<u8> bytes = image;
    for (const Relocation& relocation : relocations) {
        const u32 target = relocation.symbol == 0 ? base : address_of(dynamic_symbols[relocation.symbol]);
        llvm::support::endian::write32le(&bytes[relocation.address], target + relocation.addend);
    }
    return bytes;
}

const Library::Symbol* Library::find_export(std::string_view name) const {
    const auto found = std::ranges::find(dynamic_symbols, name, &Symbol::name);
    return found != dynamic_symbols.end() && found->is_defined ? &*found : nullptr;
}

const Library::Symbol* Library::function_at(u32 address) const {
    const auto after = std::ranges::upper_bound(functions, address, {}, &Symbol::address);
    if (after == functions.begin()) return nullptr;
    const Symbol& function = after[-1];
    return address - function.address < function.size ? &function : nullptr;
}

}  // namespace sim
