// `basalt exec` preloads this. A llama.cpp with its CPU backend linked in, which is how it builds by default, looks for
// plugins only if it is given --device, and would otherwise run on the CPU without a word.
#include <dlfcn.h>

#include <cstddef>
#include <cstdlib>

namespace {

[[gnu::constructor]] void load_plugin() {
    const auto count = reinterpret_cast<size_t (*)()>(dlsym(RTLD_DEFAULT, "ggml_backend_reg_count"));
    const auto load = reinterpret_cast<void* (*)(const char*)>(dlsym(RTLD_DEFAULT, "ggml_backend_load"));
    const char* plugin = std::getenv("GGML_BACKEND_PATH");
    // A program with no backend yet will look for them all, but only for as long as it has none.
    if (count != nullptr && load != nullptr && plugin != nullptr && count() > 0) load(plugin);
}

}  // namespace
