#pragma once

#include "wire/calls.h"

namespace basalt::runtime {

// Both return the request with its status, and `map` with its address too.
wire::Mapping map(wire::Mapping mapping);
wire::Mapping unmap(wire::Mapping mapping);

}  // namespace basalt::runtime
