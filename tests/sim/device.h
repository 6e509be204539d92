// A simulated device with the guest library of scenarios on it.
#pragma once

#include <string>
#include <vector>

#include "guest/request.h"
#include "sim/driver/driver.h"

namespace sim::test {

Settings settings_for(std::string_view chip = "v75");
std::string guest_path(std::string_view chip);
std::string guest_uri(std::string_view file = "libguest.so");

inline constexpr u32 kRunSignature = 0x02010100;

// The request that runs the named scenario of this library.
Request request_for(const Library& library, std::string_view scenario);

class Device {
public:
    explicit Device(const Settings& settings = settings_for());

    // Opens the library and maps the shared buffer.
    int open(const std::string& uri = guest_uri());

    // These open the library if need be, and return the call's status.
    int run(std::string_view scenario, const std::vector<u32>& arguments = {}, bool breaks_rule = false);
    int run_breaking_rule(std::string_view scenario) { return run(scenario, {}, true); }

    // The first line of the only report; anything else fails the test.
    std::string only_report() const;

    Records records;
    std::vector<std::string> reports;
    Driver driver;
    u64 handle = 0;
    u8* shared;
    std::vector<u32> reply = std::vector<u32>(kReplyWords);

private:
    Library guest_;
};

}  // namespace sim::test
