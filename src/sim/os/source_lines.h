// Names for code addresses, from a library's symbols and DWARF.
#pragma once

#include <string>
#include <vector>

#include "sim/os/library.h"

namespace sim {

// The demangled name of the function that holds this address of the image.
std::string function_name(const Library& library, u32 address);

// "function at file:line" for the address and each call inlined around it, innermost first.
std::vector<std::string> source_lines(const Library& library, u32 address);

}  // namespace sim
