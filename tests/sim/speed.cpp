// Prints how fast the simulator runs some typical inner loops on this machine.
#include <chrono>

#include "device.h"

int main() {
    constexpr sim::u32 kRounds = 20'000;
    for (const char* scenario : {"integer_dot_products", "qfloat_dot_products", "qfloat_polynomials"}) {
        for (const char* chip : {"v75", "v81"}) {
            sim::test::Device device(sim::test::settings_for(chip));
            const auto start = std::chrono::steady_clock::now();
            if (device.run(scenario, {kRounds}) != 0) {
                fmt::print(stderr, "{}\n", device.only_report());
                return 1;
            }
            const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
            fmt::print("{:<22} {} {:6.1f} M packets/s\n", scenario, chip,
                       device.records.counters.packets / elapsed.count());
        }
    }
}
