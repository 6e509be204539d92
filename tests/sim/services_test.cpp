// What the simulator does for a well-behaved guest: threads, DMA, system calls, counters and sessions.
#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "device.h"
#include "text.h"

namespace sim::test {
namespace {

using namespace fastrpc;

Counters counters_after(std::string_view scenario, const std::vector<u32>& arguments) {
    Device device;
    EXPECT_EQ(device.run(scenario, arguments), 0);
    return device.records.counters;
}

TEST(Counters, CountPacketsExactly) {
    const Counters few = counters_after("loop_over_packets", {10});
    const Counters many = counters_after("loop_over_packets", {1010});
    EXPECT_EQ(many.packets - few.packets, 3000U);
    EXPECT_EQ(many.cycles - few.cycles, 5000U);
    EXPECT_EQ(many.vtcm_scalar_loads, 1010U);
    EXPECT_EQ(many.wait_packets, 0U);
}

TEST(Counters, KeepWaitingApartFromWork) {
    const Counters once = counters_after("loop_over_pause", {1, false});
    const Counters spinning = counters_after("loop_over_pause", {101, false});
    EXPECT_EQ(spinning.packets, once.packets);
    EXPECT_EQ(spinning.wait_packets, 300U);
    EXPECT_EQ(spinning.cycles - once.cycles, 1000U);

    const Counters storing = counters_after("loop_over_pause", {101, true});
    EXPECT_EQ(storing.packets, once.packets + 300);
    EXPECT_EQ(storing.wait_packets, 0U);
}

TEST(Counters, ProfileAddsUpToTheWorkingPackets) {
    Settings settings = settings_for();
    settings.is_profiling = true;
    Device device(settings);
    ASSERT_EQ(device.run("run_team", {10}), 0);
    ASSERT_EQ(device.run("loop_over_pause", {101, false}), 0);
    const auto& profile = device.records.packets_by_function;
    s64 total = 0;
    for (const auto& [function, packets] : profile) total += packets;
    EXPECT_EQ(total, static_cast<s64>(device.records.counters.packets));
    EXPECT_LT(profile.at("loop_over_pause"), 20);
    EXPECT_TRUE(mentions(device.records.profile(), {"work_in_team"}));
}

TEST(Clocks, AgreeWithEachOther) {
    Device device;
    ASSERT_EQ(device.run("read_clocks"), 0);
    const auto wide = [&](size_t word) {
        return static_cast<double>(u64{device.reply[word + 1]} << 32 | device.reply[word]);
    };
    for (const size_t halves : {0, 4, 8, 12, 16, 20}) EXPECT_NEAR(wide(halves), wide(halves + 2), 4);
    EXPECT_NEAR(wide(14) - wide(2), 10 * 1.93e9, 100);
    EXPECT_NEAR(wide(18) - wide(6), 10 * 19.2e6, 2);
    EXPECT_NEAR(wide(22) - wide(10), 20, 11);
}

std::vector<u32> order_of_arrivals(std::optional<u32> seed) {
    constexpr u32 kRounds = 20;
    Settings settings = settings_for();
    settings.seed = seed;
    Device device(settings);
    EXPECT_EQ(device.run("run_team", {kRounds}), 0);
    EXPECT_EQ(device.reply[0], 4 * kRounds * 200) << "an atomic addition was lost";
    EXPECT_EQ(device.reply[1], 4 * 100U);
    EXPECT_GT(device.records.counters.wait_packets, 0U);
    std::vector<u32> order(device.reply.begin() + 2, device.reply.begin() + 2 + 4 * kRounds);
    order.push_back(device.records.counters.cycles);
    return order;
}

TEST(Threads, RunInTheSameOrderUnlessTheSeedChanges) {
    std::set<std::vector<u32>> orders;
    for (const std::optional<u32> seed : {std::optional<u32>(), {0}, {1}, {2}}) {
        const std::vector<u32> order = order_of_arrivals(seed);
        EXPECT_EQ(order_of_arrivals(seed), order);
        orders.emplace(order.begin(), order.end() - 1);
    }
    EXPECT_EQ(orders.size(), 4U);
}

TEST(Threads, ShareFourHvxContexts) {
    Device device;
    ASSERT_EQ(device.run("crowd_hvx"), 0);
    EXPECT_EQ(device.reply[0], 4U);
    EXPECT_EQ(device.reply[1], 0x400U);
}

TEST(Dma, CopiesAPatchAndNothingElse) {
    for (const Chip& chip : kChips) {
        Device device(settings_for(chip.name));
        std::iota(device.shared, device.shared + 4000, u8{1});
        std::vector<u8> expected(device.shared, device.shared + kSharedSize);
        for (size_t row = 0; row < 20; ++row)
            std::copy_n(&expected[205 + 100 * row], 30, &expected[(32 << 10) + 40 * row]);

        ASSERT_EQ(device.run("copy_patch"), 0);
        EXPECT_TRUE(std::ranges::equal(expected, std::span(device.shared, kSharedSize)));
        EXPECT_EQ(std::vector(device.reply.begin(), device.reply.begin() + 3), (std::vector<u32>{1, 0, 1}));
        EXPECT_EQ(device.records.counters.dma_bytes, 1200U);
    }
}

TEST(Dma, TakesWideStridesOnV75) {
    Device device;
    ASSERT_EQ(device.run("copy_wide"), 0);
    EXPECT_EQ(std::vector(device.shared, device.shared + 9), (std::vector<u8>{1, 2, 3, 4, 5, 6, 7, 8, 0}));
    EXPECT_EQ(device.records.counters.dma_bytes, 8U + 300);
}

TEST(Dma, PaysOneLatencyForAChain) {
    constexpr double kCyclesPerNs = 1.93;
    for (const u32 count : {1, 8}) {
        Device device;
        ASSERT_EQ(device.run("time_transfers", {count, 60'000}), 0);
        EXPECT_NEAR(device.reply[0], (300 + count * 1000) * kCyclesPerNs, 10);
    }
}

TEST(SystemCalls, DescribeTheChip) {
    constexpr u32 kFailed = ~0U;
    Device whole(settings_for("v75"));
    ASSERT_EQ(whole.run("survey"), 0);
    whole.reply.resize(9);
    EXPECT_EQ(whole.reply, (std::vector<u32>{8 << 20, 8 << 20, 8 << 20, 1, 0, kVtcmBase, true, kFailed, 0}));

    Settings settings = settings_for("v73");
    settings.chip.vtcm_size = 2 << 20;
    settings.chip.vtcm_page_size = 1 << 20;
    Device shrunk(settings);
    ASSERT_EQ(shrunk.run("survey"), 0);
    shrunk.reply.resize(9);
    EXPECT_EQ(shrunk.reply, (std::vector<u32>{2 << 20, 2 << 20, 1 << 20, 2, 0, 0, false, kFailed, 0}));
}

TEST(SystemCalls, HandOutNansRatherThanZeros) {
    Device device;
    ASSERT_EQ(device.run("read_fresh_memory"), 0);
    for (const u32 word : {device.reply[0], device.reply[1], device.reply[3]}) {
        EXPECT_TRUE(std::isnan(std::bit_cast<float>(word)));
        EXPECT_GT(word & 0x7fff, 0x7c00U);
    }
    EXPECT_EQ(device.reply[2], 0U);
}

TEST(SystemCalls, IncludeTheCompilersHelpers) {
    Device device;
    ASSERT_EQ(device.run("use_helpers", {static_cast<u32>(-100), 7, 4, 16}), 0);
    device.reply.resize(7);
    EXPECT_EQ(device.reply, (std::vector<u32>{613566742, u32(-2), u32(-15), 175, 1750, 0xabababab, u32(-100)}));
}

TEST(SystemCalls, PrintToStandardError) {
    Device device;
    testing::internal::CaptureStderr();
    EXPECT_EQ(device.run("print"), 0);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "dsp: file.cpp:12: text    -3 0xff -1099511627776 1.50 z%\n");
}

TEST(Sessions, GiveTheRpcThreadTheStackThatWasAskedFor) {
    Device device;
    ThreadParameters parameters = {kComputeDomain, -1, 64 << 10};
    ASSERT_EQ(device.driver.control_session(kThreadParameters, &parameters, sizeof(parameters)), 0);
    EXPECT_EQ(device.run_breaking_rule("overflow_rpc_stack"), 0);
}

TEST(Sessions, TellTheLibraryOfEveryCloseButTheLast) {
    Device device;
    u64 second = 0;
    ASSERT_EQ(device.open(), 0);
    ASSERT_EQ(device.driver.open(guest_uri().c_str(), &second), 0);
    testing::internal::CaptureStderr();
    EXPECT_EQ(device.driver.close(second), 0);
    EXPECT_EQ(device.run("read_null"), 0);
    EXPECT_EQ(device.driver.close(device.handle), 0);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "dsp: entry.cpp:1: closed\n");
    EXPECT_EQ(device.run("read_null"), kBadParameter);
}

TEST(Sessions, AreFourAndDieApart) {
    Device device;
    ReserveSession reserved = {"cdsp", 4, "name", 4, 0, 0};
    for (const int status : {kSuccess, kSuccess, kSuccess, kNoSessionLeft}) {
        EXPECT_EQ(device.driver.control_session(kReserveSession, &reserved, sizeof(reserved)), status);
    }
    EffectiveDomain found = {"cdsp", 4, reserved.session, 0};
    ASSERT_EQ(device.driver.control_session(kEffectiveDomain, &found, sizeof(found)), 0);
    EXPECT_EQ(found.effective_domain, reserved.effective_domain);

    u64 other = 0;
    const std::string uri = guest_uri() + "&_session=3";
    EXPECT_EQ(device.driver.open(uri.c_str(), &other), kLoadFailed);
    EXPECT_TRUE(mentions(device.only_report(), {"did not ask for an unsigned process"}));
    UnsignedProcess request = {static_cast<int>(reserved.effective_domain), 1};
    ASSERT_EQ(device.driver.control_session(kUnsignedProcess, &request, sizeof(request)), 0);
    ASSERT_EQ(device.driver.open(uri.c_str(), &other), 0);

    EXPECT_EQ(device.run_breaking_rule("read_null"), kProcessDied);
    device.handle = other;
    EXPECT_EQ(device.run("read_null"), 0);
}

TEST(Mappings, TakeWholeAllocationsOnce) {
    Device device;
    Driver& driver = device.driver;
    const int descriptor = driver.descriptor_of(device.shared);
    EXPECT_EQ(driver.descriptor_of(&descriptor), -1);
    EXPECT_EQ(driver.map(kComputeDomain, descriptor, device.shared, 0, kSharedSize / 2, kMapDelayed), kBadParameter);
    EXPECT_EQ(driver.map(kComputeDomain, descriptor, device.shared, 0, kSharedSize, 18), kBadParameter);
    EXPECT_EQ(driver.map(kComputeDomain, descriptor, device.shared, 0, kSharedSize, kMapDelayed), 0);
    EXPECT_EQ(driver.map(kComputeDomain, descriptor, device.shared, 0, kSharedSize, kMapDelayed), kAlreadyMapped);
    EXPECT_EQ(driver.unmap(kComputeDomain, descriptor), 0);
    EXPECT_EQ(driver.unmap(kComputeDomain, descriptor), kBadParameter);
}

}  // namespace
}  // namespace sim::test
