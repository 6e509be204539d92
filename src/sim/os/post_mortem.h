// What is told about a process after a fault.
#pragma once

#include <string>

#include "sim/os/process.h"

namespace sim {

// The fault and its function on one line, then a backtrace.
std::string describe_fault(const Process& process, std::string_view what);

// Writes registers.txt and vtcm.bin into the folder, and returns a line that says how that went.
std::string dump(Process& process, const std::string& folder);

}  // namespace sim
