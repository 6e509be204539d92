// Each of the loader's rules, against a copy of the guest library that breaks it.
#include <elf.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <random>

#include "device.h"
#include "text.h"

namespace sim::test {
namespace {

constexpr u32 kIntegritySection = 0xd3574956;
constexpr s32 kHexagonVersionTag = 0x70000001;

struct Elf {
    template <class T>
    std::span<T> array(size_t offset, size_t count) {
        return {reinterpret_cast<T*>(&bytes[offset]), count};
    }

    Elf32_Ehdr& header() { return array<Elf32_Ehdr>(0, 1)[0]; }
    std::span<Elf32_Phdr> segments() { return array<Elf32_Phdr>(header().e_phoff, header().e_phnum); }
    Elf32_Phdr& segment(u32 type) { return *std::ranges::find(segments(), type, &Elf32_Phdr::p_type); }
    Elf32_Phdr& data_segment() { return (&segment(PT_LOAD))[1]; }

    Elf32_Shdr& section(u32 type) {
        return *std::ranges::find(array<Elf32_Shdr>(header().e_shoff, header().e_shnum), type, &Elf32_Shdr::sh_type);
    }
    Elf32_Rela& relocation() { return array<Elf32_Rela>(section(SHT_RELA).sh_offset, 1)[0]; }
    Elf32_Dyn& dynamic(s32 tag) {
        const Elf32_Shdr& table = section(SHT_DYNAMIC);
        return *std::ranges::find(array<Elf32_Dyn>(table.sh_offset, table.sh_size / 8), tag, &Elf32_Dyn::d_tag);
    }

    // Changes the first letter of a dynamic symbol, and makes the integrity CRC right again.
    void rename(const char* symbol) {
        bytes[bytes.find(symbol)] = 'X';
        uLong crc = 0;
        for (const Elf32_Phdr& loaded : {segment(PT_LOAD), data_segment()}) {
            std::vector<u8> image(loaded.p_memsz);
            std::memcpy(image.data(), &bytes[loaded.p_offset], loaded.p_filesz);
            crc = crc32(crc, image.data(), image.size());
        }
        std::memcpy(&bytes[section(kIntegritySection).sh_offset + 4], &crc, 4);
    }

    std::string bytes = read_file(guest_path("v73"));
};

struct Damage {
    void (*apply)(Elf& elf);
    const char* complaint;  // null if the library still loads
};

const Damage kDamages[] = {
    {[](Elf&) {}, nullptr},
    {[](Elf& elf) { elf.bytes.clear(); }, "it is not an ELF file"},
    {[](Elf& elf) { elf.bytes = "#!/bin/sh\n"; }, "it is not an ELF file"},
    {[](Elf& elf) { elf.bytes.resize(20); }, "it is damaged"},
    {[](Elf& elf) { elf.bytes.resize(5000); }, "it is damaged"},
    {[](Elf& elf) { elf.bytes.pop_back(); }, "it is damaged"},
    {[](Elf& elf) { elf.header().e_ident[EI_CLASS] = ELFCLASS64; }, "it is not 32-bit"},
    {[](Elf& elf) { elf.header().e_machine = EM_ARM; }, "it is not for Hexagon"},
    {[](Elf& elf) { elf.header().e_type = ET_EXEC; }, "it is not a shared library"},
    {[](Elf& elf) { elf.header().e_shnum = 0; }, "it has no section headers"},
    {[](Elf& elf) { elf.bytes = read_file(guest_path("v75")); }, "it is built for v75, and the chip is v73"},
    {[](Elf& elf) { elf.segment(PT_PHDR).p_type = PT_LOAD; }, "it has 3 loadable segments"},
    {[](Elf& elf) { elf.segment(PT_PHDR).p_type = PT_TLS; }, "thread-local storage"},
    {[](Elf& elf) { elf.data_segment().p_flags |= PF_X; }, "not RX then RW"},
    {[](Elf& elf) { elf.data_segment().p_offset += 16; }, "not on a 4 KiB boundary"},
    {[](Elf& elf) { elf.data_segment().p_vaddr += 16; }, "not on a 4 KiB boundary"},
    {[](Elf& elf) { elf.data_segment().p_memsz = ~0U; }, "impossible place or size"},
    {[](Elf& elf) { elf.dynamic(DT_HASH).d_tag = DT_GNU_HASH; }, "no SysV hash"},
    {[](Elf& elf) { elf.dynamic(kHexagonVersionTag).d_tag = DT_RUNPATH; }, "DT_HEXAGON_VER is not 3"},
    {[](Elf& elf) { elf.dynamic(DT_SYMENT).d_tag = DT_INIT_ARRAYSZ; }, "relies on constructors"},
    {[](Elf& elf) { elf.relocation().r_info = 6; }, "a relocation of type R_HEX_32"},
    {[](Elf& elf) { elf.relocation().r_offset = 0; }, "a relocation outside its data"},
    {[](Elf& elf) { elf.section(kIntegritySection).sh_type = SHT_NULL; }, "no integrity section"},
    {[](Elf& elf) { elf.bytes[elf.segment(PT_LOAD).p_filesz - 1] ^= 1; }, "integrity CRC does not match"},
    {[](Elf& elf) { elf.rename("qurt_futex_wake"); }, "it imports Xurt_futex_wake, which the DSP lacks"},
    {[](Elf& elf) { elf.rename("HAP_debug_v2"); }, nullptr},
    {[](Elf& elf) { elf.rename("guest_skel_handle_invoke"); }, "it does not export guest_skel_handle_invoke"},
};

Settings searching(const std::string& folders) {
    Settings settings = settings_for("v73");
    settings.library_path = folders;
    return settings;
}

TEST(Loader, RefusesWhatTheRealOneDoes) {
    const TemporaryFolder folder;
    for (const auto& [apply, complaint] : kDamages) {
        SCOPED_TRACE(complaint ? complaint : "no complaint");
        Elf elf;
        apply(elf);
        write_file(folder.path / "libguest.so", elf.bytes);
        Device device(searching(folder.path));
        EXPECT_EQ(device.open(), complaint ? fastrpc::kLoadFailed : 0);
        if (complaint) {
            EXPECT_TRUE(mentions(device.only_report(), {"cannot load libguest.so", complaint}));
        }
    }
}

// The CRC does not cover the section headers.
TEST(Loader, SurvivesRandomDamageToSectionHeaders) {
    const TemporaryFolder folder;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test repeats itself
    int refusals = 0;
    for (int i = 0; i < 200; ++i) {
        Elf elf;
        const size_t start = elf.header().e_shoff;
        for (int j = 0; j < 4; ++j)
            elf.bytes[start + random() % (elf.bytes.size() - start)] = static_cast<char>(random());
        write_file(folder.path / "libguest.so", elf.bytes);
        Device device(searching(folder.path));
        const int status = device.open();
        EXPECT_EQ(device.reports.size(), status != 0);
        refusals += status == fastrpc::kLoadFailed;
    }
    EXPECT_GT(refusals, 20);
}

TEST(Loader, SearchesEachFolderOfThePath) {
    const TemporaryFolder empty;
    Device missing(searching(empty.path));
    EXPECT_EQ(missing.open(), fastrpc::kLoadFailed);
    EXPECT_TRUE(mentions(missing.only_report(), {"libguest.so", "DSP_LIBRARY_PATH", empty.path}));

    Device found(searching(empty.path.string() + ";" + settings_for("v73").library_path));
    EXPECT_EQ(found.open(), 0);
}

}  // namespace
}  // namespace sim::test
