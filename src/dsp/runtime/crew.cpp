#include "dsp/runtime/crew.h"

#include <new>

#include "dsp/hw/spin.h"
#include "dsp/hw/system.h"

namespace basalt::runtime {

struct Crew::Member {
    alignas(wire::kVectorBytes) std::array<std::byte, 32 * 1024> stack;
    alignas(wire::kVectorBytes) std::array<std::byte, wire::kScratchBytes> scratch;
    stream::Worker worker;
    Crew* crew;
    uint32_t thread;
    uint32_t last_order;
};

wire::Status Crew::start(const wire::Resources& resources, std::byte* vtcm) {
    stopping_ = false;
    for (; size_ < resources.threads; ++size_) {
        void* memory = hw::memalign(alignof(Member), sizeof(Member));
        if (memory == nullptr) return wire::Status::kNoMemory;
        auto* member = new (memory) Member;
        member->worker.index = size_;
        member->worker.threads = resources.threads;
        member->worker.vtcm = vtcm + size_ * resources.vtcm_share;
        member->worker.scratch = member->scratch.data();
        member->crew = this;
        member->last_order = order_;

        hw::ThreadAttributes attributes;
        attributes.name = {"basalt"};
        attributes.priority = hw::qurt_thread_get_priority(hw::qurt_thread_get_id());
        attributes.stack = member->stack.data();
        attributes.stack_bytes = member->stack.size();
        const auto entry = [](void* argument) {
            auto& self = *static_cast<Member*>(argument);
            self.crew->serve(self);
            hw::qurt_thread_exit(0);
        };
        if (hw::qurt_thread_create(&member->thread, &attributes, entry, member) != 0) {
            hw::free(member);
            return wire::Status::kNoThreads;
        }
        members_[size_] = member;
    }
    return wire::Status::kOk;
}

void Crew::stop() {
    stopping_ = true;
    wake_all();
    while (size_ > 0) {
        Member* member = members_[--size_];
        int status = 0;
        hw::qurt_thread_join(member->thread, &status);
        hw::free(member);
    }
}

wire::RunReply Crew::run(Records records) {
    records_ = records;
    busy_ = size_;
    wake_all();
    for (uint32_t busy = 0; (busy = busy_) != 0;) hw::qurt_futex_wait(&busy_, busy);

    for (uint32_t i = 0; i < size_; ++i) {
        if (const wire::RunReply& outcome = members_[i]->worker.outcome; outcome.status != wire::Status::kOk) {
            return outcome;
        }
    }
    return {};
}

void Crew::wake_all() {
    ++order_;
    hw::qurt_futex_wake(&order_, wire::kMaxThreads);
}

void Crew::serve(Member& member) {
    for (;; ++member.last_order) {
        while (order_ == member.last_order) hw::qurt_futex_wait(&order_, member.last_order);
        if (stopping_) return;

        // Held for one graph only, so that other clients can have the HVX contexts in between.
        hw::qurt_hvx_lock(hw::kHvxMode128);
        run_records(member.worker);
        hw::qurt_hvx_unlock();
        if (--busy_ == 0) hw::qurt_futex_wake(&busy_, 1);
    }
}

void Crew::run_records(stream::Worker& worker) {
    worker.outcome = {};
    for (Records rest = records_; !rest.empty(); rest = rest.subspan(first_header(rest).bytes)) {
        dispatch(worker, first_header(rest));
        if (worker.dma.failed()) worker.outcome.status = wire::Status::kDmaFault;
        if (!meet(worker.outcome.status != wire::Status::kOk)) return;
        ++worker.outcome.launch;
    }
}

// A barrier that also tells every member whether all of them can go on.
bool Crew::meet(bool failed) {
    constexpr uint32_t kFailure = 0x10000;
    const uint32_t before = meeting_;
    const uint32_t arrivals = arrivals_ += failed ? kFailure + 1 : 1;
    if (arrivals % kFailure == size_) {
        arrivals_ = 0;
        meeting_ = (before | 1) + (arrivals > kFailure ? 2 : 1);
    } else {
        hw::spin_until<32>([&] { return meeting_ != before; });
    }
    return meeting_ % 2 == 0;
}

}  // namespace basalt::runtime
