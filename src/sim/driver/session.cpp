#include "sim/driver/session.h"

#include <cfenv>
#include <filesystem>
#include <sstream>

#include "sim/os/post_mortem.h"
#include "sim/os/source_lines.h"

namespace sim {
namespace {

using namespace fastrpc;

// Guest arithmetic runs on the host's, which must not flush denormals or round in a way that its program chose.
class DefaultFloatEnvironment {
public:
    DefaultFloatEnvironment() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
};

// The DSP's copy of a call's arguments, which lasts as long as the call. Outputs start as junk.
class GuestArguments {
public:
    GuestArguments(Memory& memory, Signature signature, Argument* arguments)
        : memory_(memory), signature_(signature), arguments_(arguments) {
        Region& table = map("the argument table", signature.arguments() * sizeof(u64), false);
        slots_ = reinterpret_cast<u64*>(table.host);
        for (u32 i = 0; i < signature.buffers(); ++i) slots_[i] = copy_in(arguments[i], i < signature.input_buffers);
        for (u32 i = 0; i < signature.input_handles; ++i) {
            slots_[signature.buffers() + i] = arguments[signature.buffers() + i].handle;
        }
    }

    u32 address() const { return regions_[0]->base; }

    void copy_out() {
        for (u32 i = signature_.input_buffers; i < signature_.buffers(); ++i) {
            std::copy_n(regions_[1 + i]->host, arguments_[i].buffer.size, static_cast<u8*>(arguments_[i].buffer.data));
        }
        for (u32 i = signature_.buffers() + signature_.input_handles; i < signature_.arguments(); ++i) {
            arguments_[i].handle = slots_[i];
        }
    }

    void unmap() {
        for (Region* region : regions_) memory_.unmap(*region);
    }

private:
    Region& map(const char* name, u32 size, bool is_read_only) {
        Region* region = memory_.map({.name = name, .size = size, .read_only_size = is_read_only ? size : 0});
        if (!region) fault("out of memory", "no room for an argument of {} bytes", size);
        return *regions_.emplace_back(region);
    }

    // Returns the guest's view of the buffer: its address, then its size.
    u64 copy_in(const Argument& argument, bool is_input) {
        const u32 size = argument.buffer.size;
        const Region& region = map(is_input ? "an input buffer" : "an output buffer", size, is_input);
        if (is_input) {
            std::copy_n(static_cast<const u8*>(argument.buffer.data), size, region.host);
        } else {
            fill_with_junk(region.host, size);
        }
        return size == 0 ? 0 : u64{size} << 32 | region.base;
    }

    Memory& memory_;
    Signature signature_;
    Argument* arguments_;
    std::vector<Region*> regions_;
    u64* slots_;
};

bool are_valid(Signature signature, const Argument* arguments) {
    if (signature.arguments() != 0 && !arguments) return false;
    return std::all_of(arguments, arguments + signature.buffers(), [](const Argument& argument) {
        return argument.buffer.size == 0 || (argument.buffer.data && argument.buffer.size <= INT32_MAX);
    });
}

std::string find_library(const std::string& name, const std::string& folders) {
    std::istringstream list(folders);
    for (std::string folder; std::getline(list, folder, ';');) {
        const std::filesystem::path path = std::filesystem::path(folder) / name;
        if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
    }
    throw LoadError(fmt::format("it is not in DSP_LIBRARY_PATH ({})", folders));
}

// file:///LIBRARY?ENTRY&OPTIONS
struct Uri {
    explicit Uri(const std::string& text) {
        constexpr std::string_view kScheme = "file:///";
        const size_t query = text.find('?');
        if (!text.starts_with(kScheme) || query == std::string::npos) return;
        library = text.substr(kScheme.size(), query - kScheme.size());
        entry = text.substr(query + 1, text.find('&', query) - query - 1);
    }

    std::string library;
    std::string entry;
};

}  // namespace

Session::Session(const Settings& settings, Records& records) : settings_(settings), records_(records) {
    options.seed = settings.seed;
    options.is_profiling = settings.is_profiling;
}

template <class Action>
int Session::surviving_faults(Action action) {
    if (!process_) return kProcessDied;
    try {
        return action();
    } catch (const std::exception& error) {
        const char* origin = dynamic_cast<const Fault*>(&error) ? "" : "the simulator failed: ";
        std::string text = origin + describe_fault(*process_, error.what());
        if (!settings_.dump_folder.empty()) text += dump(*process_, settings_.dump_folder);
        process_.reset();
        records_.report(text);
        return kProcessDied;
    }
}

Session::Handle Session::load(const std::string& text) {
    const Uri uri(text);
    Library library = Library::read(find_library(uri.library, settings_.library_path), settings_.chip);
    if (!allows_unsigned) throw LoadError("it is unsigned, and the session did not ask for an unsigned process");
    const Library::Symbol* entry = library.find_export(uri.entry);
    if (!entry) throw LoadError("it does not export " + uri.entry);
    const u32 offset = entry->address;
    const LoadedLibrary& loaded = process_->load(std::move(library));
    return {&loaded, loaded.region->base + offset, 0};
}

int Session::open(u64 handle, const std::string& uri) {
    if (Uri(uri).library.empty()) return kBadParameter;
    if (handles_.empty()) process_ = std::make_unique<Process>(settings_.chip, records_.counters, buffers_, options);

    const int status = surviving_faults([&]() -> int {
        try {
            Handle opened = load(uri);
            std::string text = uri;
            u32 size = text.size() + 1;
            Argument arguments[] = {{.buffer = {&size, sizeof(size)}}, {.buffer = {text.data(), size}}, {.handle = 0}};
            const int result = call(opened, kOpenSignature, arguments);
            opened.guest_handle = arguments[2].handle;
            if (result == kSuccess) handles_[handle] = opened;
            if (result != kSuccess) process_->unload(*opened.library);
            return result;
        } catch (const LoadError& error) {
            records_.report(fmt::format("cannot load {}: {}", Uri(uri).library, error.what()));
            return kLoadFailed;
        }
    });
    if (handles_.empty()) process_.reset();
    return status;
}

int Session::invoke(u64 handle, u32 signature, Argument* arguments) {
    if (!are_valid(Signature(signature), arguments)) return kBadParameter;
    return surviving_faults([&] { return call(handles_.at(handle), signature, arguments); });
}

int Session::close(u64 handle) {
    const Handle closed = handles_.extract(handle).mapped();
    if (handles_.empty()) {
        // The process simply ends: the library is not told.
        process_.reset();
        buffers_.clear();
        return kSuccess;
    }
    if (!process_) return kSuccess;
    return surviving_faults([&] {
        Argument argument = {.handle = closed.guest_handle};
        const int status = call(closed, kCloseSignature, &argument);
        process_->unload(*closed.library);
        return status;
    });
}

int Session::call(const Handle& handle, u32 signature, Argument* arguments) {
    const DefaultFloatEnvironment environment;
    GuestArguments copies(process_->machine.memory, Signature(signature), arguments);
    const std::array<u32, 4> words = {u32(handle.guest_handle), u32(handle.guest_handle >> 32), signature,
                                      copies.address()};
    const int status = static_cast<int>(process_->call(handle.entry, words));
    if (status == kSuccess) copies.copy_out();
    copies.unmap();
    collect_profile();
    return status;
}

void Session::collect_profile() {
    for (const auto& [address, packets] : process_->interpreter.take_profile()) {
        const LoadedLibrary& loaded = *process_->library_at(address);
        records_.packets_by_function[function_name(loaded.library, address - loaded.region->base)] += packets;
    }
}

int Session::map(int descriptor, SharedBuffer buffer) {
    if (!handles_.empty() && !process_) return kProcessDied;
    return buffers_.emplace(descriptor, buffer).second ? kSuccess : kAlreadyMapped;
}

int Session::unmap(int descriptor) {
    if (buffers_.erase(descriptor) == 0) return kBadParameter;
    if (!process_ || !process_->resources.mappings.contains(descriptor)) return kSuccess;
    return surviving_faults([&]() -> int {
        fault("host unmapped before the DSP", "buffer {} is still mapped at {:#010x}", descriptor,
              process_->resources.mappings.at(descriptor)->full_base);
    });
}

}  // namespace sim
