// Preloaded to make the process's ggml look like another one. OTHER_GGML says in what way.
#include <dlfcn.h>

#include <cstddef>
#include <cstdlib>
#include <string_view>

namespace {

bool differs_in(std::string_view way) {
    const char* chosen = std::getenv("OTHER_GGML");
    return chosen != nullptr && chosen == way;
}

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* ggml_version() { return differs_in("version") ? "0.24.0" : real(ggml_version, "ggml_version")(); }

size_t ggml_tensor_overhead() {
    return real(ggml_tensor_overhead, "ggml_tensor_overhead")() + (differs_in("tensor") ? 64 : 0);
}

const char* ggml_op_name(int op) {
    return real(ggml_op_name, "ggml_op_name")(differs_in("ops") && op > 20 ? op - 1 : op);
}
}
#pragma GCC visibility pop
