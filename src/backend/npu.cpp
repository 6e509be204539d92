#include "backend/npu.h"

#include <algorithm>

#include "backend/log.h"

namespace basalt::backend {
namespace {

wire::Chip find_chip(const Options& options, const rpc::Driver& driver) {
    const uint32_t version = options.chip_version ? *options.chip_version : driver.chip_version();
    const auto* chip = std::ranges::find(wire::kChips, version, &wire::Chip::version);
    if (chip == wire::kChips.end()) {
        throw rpc::Error("this NPU is a Hexagon v" + std::to_string(version) + ", and Basalt has libraries for v" +
                         std::to_string(wire::kChips.front().version) + " to v" +
                         std::to_string(wire::kChips.back().version) + " only");
    }
    return *chip;
}

wire::Resources usable(const wire::Resources& resources) {
    if (resources.vtcm_share < wire::kLeastVtcmShare) {
        throw rpc::Error("the DSP offers too little VTCM. Its firmware must have the compute resource manager");
    }
    return resources;
}

}  // namespace

Npu::Npu(Options options)
    : options_(std::move(options)),
      driver_(options_.simulate ? rpc::Driver::simulator(options_.library_folder)
                                : rpc::Driver::system(options_.library_folder)),
      chip_(find_chip(options_, driver_)),
      session_(driver_, chip_.version),
      planner_(usable(session_.survey(options_.limits))) {}

std::string Npu::description() const {
    return "Hexagon v" + std::to_string(chip_.version) + (options_.simulate ? " (simulated)" : "");
}

uint64_t Npu::total_bytes() const { return options_.mapping_budget.value_or(uint64_t{chip_.mapped_mib} << 20); }

std::unique_ptr<Buffer> Npu::allocate(size_t bytes) {
    if (bytes > free_bytes()) {
        throw rpc::Error("only " + std::to_string(free_bytes() >> 20) + " of the session's " +
                         std::to_string(total_bytes() >> 20) +
                         " MiB are free. Offload fewer layers or use a shorter context");
    }
    if (!started_) planner_ = plan::Planner(session_.start(options_.limits));
    started_ = true;
    auto buffer = std::make_unique<Buffer>(session_, bytes, extended() != Extended::kNothing);
    mapped_bytes_ += buffer->memory().size();
    return buffer;
}

void Npu::release(std::unique_ptr<Buffer> buffer) { mapped_bytes_ -= buffer->memory().size(); }

bool Npu::filtered(const ggml_tensor& node) {
    if (node.op == GGML_OP_MUL_MAT && options_.matmul_on_cpu) return true;
    if (node.op == GGML_OP_FLASH_ATTN_EXT && options_.attention_on_cpu) return true;
    if (!options_.cpu_ops) return false;
    const auto [entry, is_new] = filtered_names_.try_emplace(ggml_op_desc(&node));
    if (is_new) entry->second = std::regex_match(entry->first, *options_.cpu_ops);
    return entry->second;
}

std::shared_ptr<const plan::Verdict> Npu::judge(const ggml_tensor& node, bool repacked) {
    static const auto kFiltered = std::make_shared<const plan::Verdict>(plan::Verdict{{}, "an option says so"});
    return !plan::computes_nothing(node) && filtered(node) ? kFiltered : planner_.plan(node, repacked);
}

void Npu::note_refusal(const ggml_tensor& node, const std::string& reason) {
    if (options_.verbose && noted_refusals_.insert(ggml_op_desc(&node) + reason).second) {
        log(GGML_LOG_LEVEL_WARN, "the CPU runs " + describe(node) + " and nodes like it: " + reason);
    }
}

}  // namespace basalt::backend
