// What v79 and v81 add: hidden qfloat bits and extended mappings.
#include <gtest/gtest.h>

#include <numeric>

#include "device.h"
#include "text.h"

namespace sim::test {
namespace {

using namespace fastrpc;

const std::pair<const char*, const char*> kQfloatMistakes[] = {
    {"copy_qfloat", "v3"}, {"spill_qfloat", "v1"}, {"forward_qfloat", "v1"}, {"forward_ieee_as_qfloat", "v0"}};

TEST(HiddenBits, MustSurviveUntilTheyAreRead) {
    for (const char* chip : {"v79", "v81"}) {
        for (const auto& [scenario, operand] : kQfloatMistakes) {
            SCOPED_TRACE(scenario);
            Device device(settings_for(chip));
            ASSERT_EQ(device.run(scenario), 0);
            EXPECT_EQ(std::bit_cast<float>(device.reply[0]), 0);
            EXPECT_EQ(device.run_breaking_rule(scenario), kProcessDied);
            EXPECT_TRUE(mentions(device.only_report(),
                                 {std::string("qfloat operand without its hidden bits: ") + operand, scenario}));
        }
    }
}

TEST(HiddenBits, DoNotExistBeforeV79) {
    for (const auto& [scenario, operand] : kQfloatMistakes)
        EXPECT_EQ(Device(settings_for("v75")).run_breaking_rule(scenario), 0);
}

TEST(HiddenBits, AreReadBeforeTheirPacketOverwritesThem) {
    Device device(settings_for("v79"));
    ASSERT_EQ(device.run("swap_qfloats"), 0);
    EXPECT_EQ(std::bit_cast<float>(device.reply[0]), 0);
}

int remap(Device& device, int flags) {
    const int descriptor = device.driver.descriptor_of(device.shared);
    if (device.handle == 0) EXPECT_EQ(device.open(), 0);
    EXPECT_EQ(device.driver.unmap(kComputeDomain, descriptor), 0);
    return device.driver.map(kComputeDomain, descriptor, device.shared, 0, kSharedSize, flags);
}

TEST(ExtendedMappings, AreReadByDmaAndCanBeMappedLowAfterwards) {
    Device device(settings_for("v81"));
    std::iota(device.shared + 1000, device.shared + 1200, u8{0});
    ASSERT_EQ(device.run("read_extended"), 0);
    EXPECT_EQ(device.reply[1], 0U) << "the host mapped it low";

    ASSERT_EQ(remap(device, kMapExtended), 0);
    ASSERT_EQ(device.run("map_low"), 0);
    EXPECT_EQ(device.reply[0], ~0U);
    ASSERT_EQ(device.run("read_extended"), 0);
    EXPECT_NE(device.reply[1], 0U);
    EXPECT_EQ(std::vector(&device.reply[2], &device.reply[7]),
              (std::vector<u32>{0x03020100, 0x07060504, 0x67666564, 0x6b6a6968, 0}));

    ASSERT_EQ(remap(device, kMapDelayed), 0);
    ASSERT_EQ(device.run("read_shared"), 0);
}

TEST(ExtendedMappings, NeedV81AndANewDriver) {
    Settings old_driver = settings_for("v81");
    old_driver.allows_extended_mappings = false;
    for (const Settings& settings : {settings_for("v79"), old_driver}) {
        Device device(settings);
        EXPECT_EQ(remap(device, kMapExtended), kBadParameter);
        ASSERT_EQ(device.run("read_extended"), 0);
        EXPECT_EQ(device.reply[1], 0U);
    }
}

TEST(ExtendedMappings, HaveStrictRules) {
    for (const auto& [scenario, message] : {
             std::pair("load_from_extended", "32-bit access to an extended mapping: the core reads"),
             {"truncate_extended_address", "32-bit access to an extended mapping: a DMA transfer reads"},
             {"write_extended", "write to an extended mapping"},
             {"read_past_extended", "past the end of a shared buffer"},
             {"unmap_extended_early", "DMA still in flight"},
         }) {
        for (const bool breaks_rule : {false, true}) {
            Device device(settings_for("v81"));
            ASSERT_EQ(remap(device, kMapExtended), 0);
            EXPECT_EQ(device.run(scenario, {}, breaks_rule), breaks_rule ? kProcessDied : 0) << scenario;
            if (breaks_rule) {
                EXPECT_TRUE(mentions(device.only_report(), {message, "0x", scenario}));
            }
        }
    }
}

}  // namespace
}  // namespace sim::test
