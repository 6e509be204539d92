#pragma once

#include <array>
#include <atomic>

#include "dsp/runtime/dispatch.h"

namespace basalt::runtime {

// The worker threads. They sleep between graphs; within one they run every launch together, and meet after each.
class Crew {
public:
    wire::Status start(const wire::Resources& resources, std::byte* vtcm);
    void stop();

    [[nodiscard]] bool started() const { return size_ > 0; }
    wire::RunReply run(Records records);

private:
    struct Member;

    void serve(Member& member);
    void run_records(stream::Worker& worker);
    bool meet(bool failed);
    void wake_all();

    std::array<Member*, wire::kMaxThreads> members_{};
    uint32_t size_ = 0;

    Records records_;
    bool stopping_ = false;
    std::atomic<uint32_t> order_ = 0;  // changes when there is something to do
    std::atomic<uint32_t> busy_ = 0;

    std::atomic<uint32_t> arrivals_ = 0;
    std::atomic<uint32_t> meeting_ = 0;  // counts in twos; odd if a member had failed
};

}  // namespace basalt::runtime
