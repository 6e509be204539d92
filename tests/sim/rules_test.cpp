// Every strict check, against a guest that breaks its rule and a twin that keeps it.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "device.h"
#include "text.h"

namespace sim::test {
namespace {

using fastrpc::kProcessDied;

struct Rule {
    const char* scenario;
    const char* message;
    const char* function = nullptr;  // if the fault is not in the scenario's own
};

const Rule kRules[] = {
    {"read_null", "unmapped access: the core reads 4 bytes at 0x00000000"},
    {"read_past_allocation", "past the end of a heap allocation"},
    {"read_after_free", "unmapped access: the core reads 4 bytes"},
    {"read_vector_past_vtcm", "unmapped access: the core reads 1 bytes at 0xff010000"},
    {"read_misaligned", "misaligned access: 4 bytes"},
    {"write_constant", "write to read-only memory"},
    {"write_input", "of an input buffer"},
    {"write_read_only_mapping", "of a shared buffer"},
    {"call_data", "jump outside code"},
    {"free_twice", "which is not allocated", "guest_skel_handle_invoke"},
    {"divide_by_zero", "division by zero"},
    {"overflow_rpc_stack", "stack overflow", "recurse on thread 1 (rpc)"},
    {"overflow_thread_stack", "stack overflow", "recurse on thread 2 (helper)"},
    {"read_shared", "read without invalidating"},
    {"write_shared", "dirty bytes not cleaned: the host gets", "no function"},
    {"invalidate_dirty", "dirty bytes not cleaned: invalidating"},
    {"gather_from_heap", "gather or scatter outside VTCM: its region"},
    {"gather_to_heap", "gather or scatter outside VTCM: its store"},
    {"gather_across_page", "gather or scatter across a page: its region is 1028 bytes at 0xff00fc00"},
    {"scatter_to_heap", "gather or scatter outside VTCM"},
    {"add_ieee_vectors", "IEEE HVX arithmetic: V6_vadd_sf_sf"},
    {"trap_to_kernel", "unknown instruction: J2_trap0"},
    {"run_garbage", "unknown instruction: the packet"},
    {"round_toward_zero", "selects directed rounding"},
    {"sleep_on_flag", "deadlock: thread 1 waits on the futex"},
    {"spin_on_flag", "deadlock: thread 1 spins"},

    {"issue_unreleased", "is issued with no release before it"},
    {"reuse_descriptor", "bad DMA descriptor"},
    {"copy_past_buffer", "unmapped access: a DMA transfer reads 65537 bytes"},
    {"copy_to_read_only", "write to read-only memory: a DMA transfer"},
    {"copy_onto_source", "copies onto its own source"},
    {"link_to_wrong_tail", "bad DMA chain: dmlink"},
    {"start_twice", "bad DMA chain: dmstart"},
    {"chain_in_a_circle", "is already in flight"},
    {"rewrite_descriptor", "write to a DMA descriptor in flight"},
    {"read_without_waiting", "read of bytes that a DMA has yet to deliver: 4 bytes at 0xff000000"},
    {"wait_for_wrong_descriptor", "read of bytes that a DMA has yet to deliver: 4 bytes at 0xff000400"},
    {"read_between_rows", "read of bytes that a DMA has yet to deliver: 1 bytes at 0xff000010"},
    {"store_masked_beside_transfer", "write to bytes that a DMA has yet to deliver: 51 bytes at 0xff000000"},
    {"overwrite_source", "write to bytes that a DMA has yet to take: 4 bytes at 0xff000060"},
    {"read_back_unordered", "DMA transfers race"},
    {"read_back_from_other_thread", "DMA transfers race", "read_back_from_other_thread::"},
    {"return_early", "DMA still in flight: the call returns", "no function"},
    {"unmap_early", "DMA still in flight: a shared buffer"},
    {"send_dirty_bytes", "dirty bytes not cleaned: a bypass DMA reads"},
    {"receive_under_dirty_bytes", "dirty bytes not cleaned: a bypass DMA writes"},
    {"send_to_host_through_cache", "dirty bytes not cleaned: the host gets", "no function"},
    {"read_stale_line", "read without invalidating"},
    {"write_stale_line", "write without invalidating"},
};

Settings with_small_pages(std::string_view chip) {
    Settings settings = settings_for(chip);
    settings.chip.vtcm_page_size = 64 << 10;
    return settings;
}

class StrictCheck : public testing::TestWithParam<Rule> {};

TEST_P(StrictCheck, EndsTheSessionThatBreaksIt) {
    const Rule& rule = GetParam();
    for (const Chip& chip : kChips) {
        Device device(with_small_pages(chip.name));
        EXPECT_EQ(device.run_breaking_rule(rule.scenario), kProcessDied);
        EXPECT_TRUE(mentions(device.only_report(), {rule.message, "0x"}));
        EXPECT_TRUE(
            mentions(device.only_report(), {std::string(", in ") + (rule.function ? rule.function : rule.scenario)}));
    }
}

TEST_P(StrictCheck, LetsItsTwinPass) {
    for (const Chip& chip : kChips) {
        Device device(with_small_pages(chip.name));
        EXPECT_EQ(device.run(GetParam().scenario), 0);
        EXPECT_EQ(device.reports, std::vector<std::string>());
    }
}

INSTANTIATE_TEST_SUITE_P(Rules, StrictCheck, testing::ValuesIn(kRules),
                         [](const auto& instance) { return instance.param.scenario; });

struct DescriptorCase {
    const char* chip;
    std::vector<u32> words;  // the misalignment, then words 1 and 4 to 7
    const char* complaint;   // null for a good descriptor
};

constexpr u32 kLinear = 3 << 28;
constexpr u32 k2d = kLinear | 1 << 24;
constexpr u32 kTwoRowsOf64 = 2 << 16 | 64;
constexpr u32 kWideTwoRowsOf64 = 2 << 24 | 64;

const DescriptorCase kDescriptors[] = {
    {"v73", {16, kLinear | 64}, nullptr},
    {"v73", {8, kLinear | 64}, "is not aligned to 16 bytes"},
    {"v73", {0, kLinear | 64 | 1U << 31}, "is already marked done"},
    {"v73", {0, kLinear | 64 | 1 << 26}, "asks for compression"},
    {"v73", {0, kLinear | 64 | 2 << 24}, "has an unknown format"},
    {"v73", {0, kLinear}, "moves no bytes"},
    {"v73", {32, k2d, 0, kTwoRowsOf64, 64 << 16 | 64}, nullptr},
    {"v73", {16, k2d, 0, kTwoRowsOf64, 64 << 16 | 64}, "is not aligned to 32 bytes"},
    {"v73", {0, k2d | 1, 0, kTwoRowsOf64, 64 << 16 | 64}, "is 2D but has a length"},
    {"v73", {0, k2d, 0, 64, 64 << 16 | 64}, "moves no bytes"},
    {"v73", {0, k2d, 0, kTwoRowsOf64, 64 << 16 | 63}, "has a width above its stride"},
    {"v73", {0, k2d, 0, 1 << 16 | 64, 63 << 16 | 64}, "has a width above its stride"},
    {"v73", {0, k2d, 0, kTwoRowsOf64, 64 << 16}, "has stride 0"},
    {"v73", {0, k2d, 0, 1 << 16 | 64, 0}, nullptr},
    {"v73", {0, k2d, 0, kTwoRowsOf64, 64 << 16 | 64, 1}, "has reserved bits set"},
    {"v73", {0, k2d | 64, 9, kWideTwoRowsOf64, 64 << 8}, "is wide 2D, which needs v75"},
    {"v75", {0, k2d | 64, 9, kWideTwoRowsOf64, 64 << 8}, nullptr},
    {"v75", {0, k2d, 9, kWideTwoRowsOf64, 64 << 8}, "has stride 0"},
    {"v75", {0, k2d | 64, 9, kWideTwoRowsOf64, 63 << 8}, "has a width above its stride"},
    {"v75", {0, k2d | 64, 3, kWideTwoRowsOf64, 64 << 8}, "has an unknown type"},
    {"v79", {0, k2d | 64, 10, kWideTwoRowsOf64, 64 << 8}, "has extended addresses, which need v81"},
    {"v81", {0, k2d | 64, 10, kWideTwoRowsOf64, 64 << 8}, nullptr},
    {"v81", {0, k2d | 64, 1 << 8 | 9, kWideTwoRowsOf64, 64 << 8}, "has reserved bits set"},
};

TEST(Descriptors, FollowTheRulesOfTheirChip) {
    for (const auto& [chip, words, complaint] : kDescriptors) {
        SCOPED_TRACE(testing::PrintToString(words));
        Device device(settings_for(chip));
        EXPECT_EQ(device.run("issue_descriptor", words), complaint ? kProcessDied : 0);
        if (complaint) {
            EXPECT_TRUE(mentions(device.only_report(), {"bad DMA descriptor: 0x", complaint}));
        }
    }
}

TEST(SharedMemory, MustBeInvalidatedInEveryCall) {
    Device device;
    for (const u8 value : {1, 2}) {
        device.shared[0] = value;
        ASSERT_EQ(device.run("reread_shared"), 0);
        EXPECT_EQ(device.reply[0], value);
    }
    EXPECT_EQ(device.run_breaking_rule("reread_shared"), kProcessDied);
    EXPECT_TRUE(mentions(device.only_report(), {"read without invalidating"}));
}

TEST(SharedMemory, MustBeUnmappedOnTheDspFirst) {
    for (const bool breaks_rule : {false, true}) {
        Device device;
        ASSERT_EQ(device.run("map_buffer", {}, breaks_rule), 0);
        EXPECT_EQ(device.driver.unmap(fastrpc::kComputeDomain, device.driver.descriptor_of(device.shared)),
                  breaks_rule ? kProcessDied : 0);
        EXPECT_EQ(device.reports.size(), breaks_rule);
    }
    Device device;
    ASSERT_EQ(device.run_breaking_rule("map_buffer"), 0);
    device.driver.free(device.shared);
    EXPECT_TRUE(mentions(device.only_report(), {"host unmapped before the DSP", "0x"}));
}

TEST(Faults, EndTheSessionUntilItIsReopened) {
    Device device;
    EXPECT_EQ(device.run_breaking_rule("read_null"), kProcessDied);
    EXPECT_EQ(device.run("read_null"), kProcessDied);
    EXPECT_EQ(device.driver.close(device.handle), 0);
    ASSERT_EQ(device.open(), 0);
    EXPECT_EQ(device.run("read_shared"), 0);
    EXPECT_EQ(device.reports.size(), 1U);
}

TEST(Faults, ComeWithSourceLines) {
    Device device;
    device.run_breaking_rule("read_null");
    ASSERT_EQ(device.reports.size(), 1U);
    EXPECT_TRUE(mentions(device.reports[0], {"load_word at", "guest.h:", "read_null at", "memory_rules.cpp:4",
                                             "guest_skel_handle_invoke at", "entry.cpp:"}));
}

TEST(Faults, DumpRegistersAndVtcmWhenAsked) {
    const TemporaryFolder folder;
    Settings settings = settings_for();
    settings.dump_folder = folder.path;
    Device device(settings);
    device.run_breaking_rule("read_vector_past_vtcm");
    EXPECT_TRUE(mentions(read_file(folder.path / "registers.txt"), {"thread 1 (rpc)", " ff00ff81\n", "v31 ", "q3 "}));
    EXPECT_EQ(std::filesystem::file_size(folder.path / "vtcm.bin"), 64U << 10);
}

}  // namespace
}  // namespace sim::test
