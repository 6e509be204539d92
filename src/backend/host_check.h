#pragma once

namespace basalt::backend {

// Is the process's ggml the one that we were built for? Says how they differ if not. Op numbers and interface structs
// change between releases without ggml's API number changing, and a mismatched plugin would compute the wrong ops.
bool host_ggml_matches();

}  // namespace basalt::backend
