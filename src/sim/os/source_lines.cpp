#include "sim/os/source_lines.h"

#include <fmt/core.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/ObjectFile.h>

namespace sim {

std::string function_name(const Library& library, u32 address) {
    const Library::Symbol* function = library.function_at(address);
    return function ? llvm::demangle(function->name) : library.path;
}

std::vector<std::string> source_lines(const Library& library, u32 address) {
    std::vector<std::string> lines;
    const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
    if (auto object = llvm::object::ObjectFile::createELFObjectFile({library.file, library.path})) {
        const auto dwarf = llvm::DWARFContext::create(**object, llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                                      nullptr, "", ignore, ignore);
        const llvm::DILineInfoSpecifier detail(llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
                                               llvm::DINameKind::ShortName);
        const llvm::DIInliningInfo calls = dwarf->getInliningInfoForAddress({address}, detail);
        for (u32 i = 0; i < calls.getNumberOfFrames(); ++i) {
            const llvm::DILineInfo& call = calls.getFrame(i);
            lines.push_back(fmt::format("{} at {}:{}", call.FunctionName, call.FileName, call.Line));
        }
    } else {
        ignore(object.takeError());
    }
    if (lines.empty()) lines.push_back(function_name(library, address));
    return lines;
}

}  // namespace sim
