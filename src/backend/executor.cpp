#include "backend/executor.h"

#include <algorithm>

#include "backend/log.h"
#include "ggml-impl.h"

namespace basalt::backend {
namespace {

std::string explain(const wire::RunReply& reply) {
    switch (reply.status) {
    case wire::Status::kIndexOutOfRange: return bad_index(reply.index);
    case wire::Status::kDmaFault: return "a DMA transfer faulted";
    default: return "the DSP library did not understand the request";
    }
}

}  // namespace

ggml_status Executor::compute(const ggml_cgraph& graph) {
    const auto lock = npu_.lock();
    ggml_status status = GGML_STATUS_SUCCESS;
    counters_ = {.graphs = 1};
    tasks_.clear();
    records_.clear();
    launched_nodes_.clear();
    try {
        for (int i = 0; i < graph.n_nodes; ++i) {
            const ggml_tensor& node = *graph.nodes[i];
            if ((node.flags & GGML_TENSOR_FLAG_COMPUTE) != 0 && !plan::computes_nothing(node)) {
                tasks_.push_back(prepare(i, node));
            }
        }
        settle_layouts();
        settle_mappings();
        for (const Task& task : tasks_) {
            if (task.verdict->accepted()) {
                enqueue(task);
            } else {
                flush();
                npu_.note_refusal(*task.node, task.verdict->refusal);
                cpu_.compute(graph, task.index);
                ++counters_.cpu_fallbacks;
            }
        }
        flush();
    } catch (const std::exception& error) {
        log(GGML_LOG_LEVEL_ERROR, error.what());
        status = GGML_STATUS_FAILED;
    }
    npu_.counters().add(counters_);
    counters_.append_to_journal();
    return status;
}

Executor::Task Executor::prepare(int index, const ggml_tensor& node) {
    static const auto kElsewhere =
        std::make_shared<const plan::Verdict>(plan::Verdict{{}, "one of its tensors is not in the NPU's memory"});

    Task task{.index = index, .node = &node, .verdict = npu_.judge(node), .places = {}, .bands = {}};
    for (uint32_t i = 0; i <= plan::kResult; ++i) {
        const ggml_tensor* tensor = plan::operand(node, i);
        if (tensor == nullptr || ggml_is_empty(tensor)) continue;
        if (const auto place = task.places[i] = place_of(*tensor, device_)) {
            const size_t size = place->buffer->memory().size();
            if (place->offset > size || ggml_nbytes(tensor) > size - place->offset) {
                throw std::runtime_error("a tensor of " + describe(node) + " reaches outside its buffer");
            }
            continue;
        }
        ggml_backend_buffer_t buffer = buffer_of(*tensor);
        if (tensor->data == nullptr || (buffer != nullptr && !ggml_backend_buffer_is_host(buffer))) {
            throw std::runtime_error("a tensor of " + describe(node) + " is unallocated, or on another device");
        }
        task.verdict = kElsewhere;
    }
    if (task.verdict->accepted() && (node.op == GGML_OP_MUL_MAT || node.op == GGML_OP_GET_ROWS)) {
        task.bands = plan::Bands::of(*node.src[0]);
    }
    return task;
}

// Layouts cannot change while the DSP runs, so they are settled for the whole graph first.
void Executor::settle_layouts() {
    const auto bytes_in_panels = [](const Task& task) -> size_t {
        const auto& weights = task.places[0];
        return task.bands && weights && weights->buffer->stands(weights->offset, *task.bands) ? task.bands->bytes() : 0;
    };

    for (const Task& task : tasks_) {
        if (const auto& weights = task.places[0]; task.bands && weights && task.node->op == GGML_OP_MUL_MAT) {
            weights->buffer->propose(weights->offset, *task.bands);
        }
    }
    for (const Task& task : tasks_) {
        for (uint32_t i = 0; i <= plan::kResult; ++i) {
            const auto& place = task.places[i];
            if (!place) continue;
            // The rows that follow the last band are read as ggml stores them.
            const size_t packed = i == 0 ? bytes_in_panels(task) : 0;
            place->buffer->veto(place->offset + packed, ggml_nbytes(plan::operand(*task.node, i)) - packed);
        }
    }
    for (Task& task : tasks_) {
        if (const auto& weights = task.places[0]; weights && bytes_in_panels(task) > 0) {
            weights->buffer->repack(weights->offset);
            task.verdict = npu_.judge(*task.node, true);
            if (!task.verdict->accepted()) throw std::logic_error("no plan for repacked " + describe(*task.node));
            counters_.repacked_matmuls += task.node->op == GGML_OP_MUL_MAT ? 1 : 0;
        }
    }
}

// Weights go above 4 GB, out of the 32-bit addresses that everything else needs. What the NPU writes stays below.
void Executor::settle_mappings() {
    if (npu_.extended() == Extended::kNothing) return;
    const bool all_inputs = npu_.extended() == Extended::kAllInputs;
    struct Choice {
        Buffer* buffer;
        bool high;
    };
    std::vector<Choice> choices;
    std::unordered_map<Buffer*, size_t> choice_of;
    for (const Task& task : tasks_) {
        for (uint32_t i = 0; i <= plan::kResult && task.verdict->accepted(); ++i) {
            const auto& place = task.places[i];
            if (!place) continue;
            Buffer& buffer = *place->buffer;
            const auto [entry, is_new] = choice_of.try_emplace(&buffer, choices.size());
            if (is_new) choices.push_back({&buffer, all_inputs || (place->among_weights && !buffer.written)});
            if (i == plan::kResult) {
                buffer.written = true;
                choices[entry->second].high = false;
            }
        }
    }
    for (const Choice& choice : choices) choice.buffer->memory().place(choice.high);
}

void Executor::enqueue(const Task& task) {
    plan::Addresses addresses{};
    for (size_t i = 0; i < addresses.size(); ++i) {
        if (const auto& place = task.places[i]) addresses[i] = place->buffer->memory().dsp_address() + place->offset;
    }
    counters_.extended_operands +=
        std::ranges::count_if(addresses, [](uint64_t address) { return address > UINT32_MAX; });
    task.verdict->plan.bind(addresses, records_);
    launched_nodes_.insert(launched_nodes_.end(), task.verdict->plan.launches(), task.node);
    ++counters_.npu_nodes;
}

void Executor::flush() {
    if (records_.empty()) return;
    const wire::RunReply reply = npu_.run(records_);
    if (reply.status != wire::Status::kOk) {
        throw std::runtime_error(describe(*launched_nodes_.at(reply.launch)) + " failed: " + explain(reply));
    }
    records_.clear();
    launched_nodes_.clear();
}

}  // namespace basalt::backend
