#include "device.h"

#include <gtest/gtest.h>

namespace sim::test {

std::string guest_path(std::string_view chip) { return fmt::format("{}/{}/libguest.so", GUEST_FOLDER, chip); }

std::string guest_uri(std::string_view file) {
    return fmt::format("file:///{}?guest_skel_handle_invoke&_modver=1.0&_dom=cdsp", file);
}

Settings settings_for(std::string_view chip) {
    Settings settings;
    settings.chip = *find_chip(chip);
    settings.library_path = fmt::format("{}/{}", GUEST_FOLDER, chip);
    return settings;
}

Request request_for(const Library& library, std::string_view scenario) {
    const Library::Symbol* function = library.find_export(scenario);
    if (!function) throw std::invalid_argument(fmt::format("there is no scenario named {}", scenario));
    Request request{};
    request.scenario = static_cast<s32>(function->address - library.find_export("guest_skel_handle_invoke")->address);
    return request;
}

Device::Device(const Settings& settings)
    : driver(settings, records),
      shared(static_cast<u8*>(driver.allocate(kSharedSize))),
      guest_(Library::read(guest_path(settings.chip.name), settings.chip)) {
    records.report = [this](const std::string& text) { reports.push_back(text); };
    fastrpc::UnsignedProcess request = {fastrpc::kComputeDomain, 1};
    EXPECT_EQ(driver.control_session(fastrpc::kUnsignedProcess, &request, sizeof(request)), 0);
}

int Device::open(const std::string& uri) {
    if (const int status = driver.open(uri.c_str(), &handle)) return status;
    return driver.map(fastrpc::kComputeDomain, driver.descriptor_of(shared), shared, 0, kSharedSize,
                      fastrpc::kMapDelayed);
}

int Device::run(std::string_view scenario, const std::vector<u32>& arguments, bool breaks_rule) {
    if (const int status = handle == 0 ? open() : 0) return status;
    Request request = request_for(guest_, scenario);
    request.breaks_rule = breaks_rule;
    request.shared_buffer = driver.descriptor_of(shared);
    std::ranges::copy(arguments, request.arguments);
    fastrpc::Argument buffers[] = {{.buffer = {&request, sizeof(request)}},
                                   {.buffer = {reply.data(), 4 * reply.size()}}};
    return driver.invoke(handle, kRunSignature, buffers);
}

std::string Device::only_report() const {
    EXPECT_EQ(reports.size(), 1U);
    return reports.empty() ? "" : reports[0].substr(0, reports[0].find('\n'));
}

}  // namespace sim::test
