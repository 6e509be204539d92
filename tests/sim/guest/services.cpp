// Well-behaved scenarios, which report what the system and the counters did for them.
#include "guest.h"

namespace {

constexpr u32 kThreads = 4;

struct Team {
    u32 rounds;
    u32 total;
    u32 arrivals;
    u32* order;
};

// Each round is a barrier; the order of arrival is written down.
void work_in_team(void* argument) {
    Team& team = *static_cast<Team*>(argument);
    qurt_hvx_lock(1);
    for (u32 round = 1; round <= team.rounds; ++round) {
        for (u32 i = 0; i < 200; ++i) __atomic_fetch_add(&team.total, 1, __ATOMIC_RELAXED);
        team.order[__atomic_fetch_add(&team.arrivals, 1, __ATOMIC_ACQ_REL)] = qurt_thread_get_id();
        while (__atomic_load_n(&team.arrivals, __ATOMIC_ACQUIRE) < round * kThreads) pause();
    }
    qurt_hvx_unlock();
    qurt_thread_exit(qurt_thread_get_priority(qurt_thread_get_id()));
}

u64 cycles() {
    u64 now = 0;
    asm volatile("%0 = upcycle" : "=r"(now) : : "memory");
    return now;
}

}  // namespace

// Replies with the total, the sum of the exit statuses, and the order of arrivals.
SCENARIO(run_team) {
    Team team = {request.arguments[0], 0, 0, reply + 2};
    u32 ids[kThreads];
    for (u32& id : ids) id = start_thread(work_in_team, &team);
    reply[1] = 0;
    for (const u32 id : ids) {
        int status = 0;
        qurt_thread_join(id, &status);
        reply[1] += status;
    }
    reply[0] = team.total;
}

// Replies with the most threads that held an HVX context at once.
SCENARIO(crowd_hvx) {
    static u32 holders;
    const auto hold = [](void* most) {
        qurt_hvx_lock(1);
        const u32 count = __atomic_add_fetch(&holders, 1, __ATOMIC_RELAXED);
        if (count > load_word(most)) store_word(most, count);
        qurt_sleep(100);
        __atomic_sub_fetch(&holders, 1, __ATOMIC_RELAXED);
        qurt_hvx_unlock();
    };
    reply[0] = 0;
    u32 ids[6];
    for (u32& id : ids) id = start_thread(hold, reply);
    for (const u32 id : ids) qurt_thread_join(id, nullptr);
    reply[1] = qurt_hvx_get_units();
}

// Each round is one scalar packet that loads from VTCM, and two HVX packets.
SCENARIO(loop_over_packets) {
    asm volatile("loop0(1f, %0)\n 1: r2 = memw(%1)\n v0 = vmem(%1)\n { v1 = vand(v0, v0) }:endloop0"
                 :
                 : "r"(request.arguments[0]), "r"(acquire_vtcm())
                 : "r2", "v0", "v1", "lc0", "sa0");
}

// Each round is three packets, one of them a pause. A store among them, if asked for, makes them work.
SCENARIO(loop_over_pause) {
    asm volatile("p0 = cmp.gt(%1, #0)\n loop0(1f, %0)\n 1: if (p0) memw(%2) = %0\n pause(#7)\n { nop }:endloop0"
                 :
                 : "r"(request.arguments[0]), "r"(request.arguments[1]), "r"(reply)
                 : "p0", "lc0", "sa0", "memory");
}

// Replies with each clock's low half, high half and whole, before and after a sleep of 10 seconds.
SCENARIO(read_clocks) {
    const auto read = [](u32* to) {
        auto* wholes = reinterpret_cast<u64*>(to);
        asm volatile("%0 = upcyclelo\n %1 = upcyclehi\n %2 = upcycle" : "=r"(to[0]), "=r"(to[1]), "=r"(wholes[1]));
        asm volatile("%0 = utimerlo\n %1 = utimerhi\n %2 = utimer" : "=r"(to[4]), "=r"(to[5]), "=r"(wholes[3]));
        asm volatile("%0 = pktcountlo\n %1 = pktcounthi\n %2 = pktcount" : "=r"(to[8]), "=r"(to[9]), "=r"(wholes[5]));
    };
    read(reply);
    qurt_sleep(10'000'000);
    read(reply + 12);
}

// Takes a 30 x 20 patch from a matrix 100 bytes wide at the start of the shared buffer, and puts it at 32 KiB with
// rows 40 apart. The chain starts from a tail that never ran, and replies with what dmpoll said.
SCENARIO(copy_patch) {
    u8* shared = map_shared(request);
    u8* vtcm = acquire_vtcm();
    Descriptor tail = {{0, Descriptor::kDone}};
    Descriptor load = Descriptor::rectangle(vtcm, 30, shared + 205, 100, 30, 20);
    Descriptor store = Descriptor::rectangle(shared + (32 << 10), 40, vtcm, 30, 30, 20);
    store.words[1] |= Descriptor::kOrdered;
    dma_link(tail, load);
    asm volatile("release(%1):st\n dmlink(%0, %1)" : : "r"(&load), "r"(&store) : "memory");
    reply[0] = dma_poll();
    while (!store.is_done()) pause();
    reply[1] = dma_poll();
    reply[2] = load.is_done();
}

// Sends two rows that lie 64 KiB + 128 apart in VTCM, then 300 rows of one byte.
SCENARIO(copy_wide) {
    constexpr u32 kStride = (64 << 10) + 128;
    constexpr u32 kControl = Descriptor::kRectangular | Descriptor::kBypass;
    const u32 shared = address_of(map_shared(request));
    u8* vtcm = acquire_vtcm();
    store_word(vtcm, 0x04030201);
    store_word(vtcm + kStride, 0x08070605);
    transfer({{0, kControl | 4, address_of(vtcm), shared, 9, 2 << 24 | 4, kStride << 8}});
    transfer({{0, kControl | 2, address_of(vtcm), shared + 128, 9, 44 << 24 | 1, 1 << 8 | 1}});
}

// Replies with the cycles that a chain of loads took, each of the given size.
SCENARIO(time_transfers) {
    const u32 count = request.arguments[0];
    const u32 size = request.arguments[1];
    u8* shared = map_shared(request);
    u8* vtcm = acquire_vtcm(1 << 20);
    Descriptor chain[8];
    for (u32 i = 0; i < count; ++i) {
        chain[i] = Descriptor::linear(vtcm + i * size, shared, size);
        if (i != 0) chain[i - 1].words[0] = address_of(&chain[i]);
    }
    const u64 start = cycles();
    dma_start(chain);
    dma_wait();
    reply[0] = cycles() - start;
}

SCENARIO(survey) {
    u32 layout[18];
    u32 available_layout[18];
    compute_resource_query_VTCM(0, &reply[0], layout, &reply[1], available_layout);
    reply[2] = layout[2];
    reply[3] = layout[3];
    reply[4] = address_of(acquire_vtcm(reply[0] + 128));
    reply[5] = address_of(acquire_vtcm(reply[0], reply[0]));
    reply[6] = HAP_mmap2 != nullptr;
    reply[7] = address_of(HAP_mmap(nullptr, kSharedSize, 3, 0, request.shared_buffer + 1, 0));
    u8 vote[120] = {12};
    reply[8] = HAP_power_set(vote, vote);
}

SCENARIO(read_fresh_memory) {
    reply[0] = load_word(acquire_vtcm());
    reply[1] = load_word(allocate(128));
    reply[2] = load_word(calloc(32, 4));
}

SCENARIO(use_helpers) {
    const u32* in = request.arguments;
    const auto signed_wide = static_cast<int64_t>(u64{in[0]} << 32);
    reply[0] = in[0] / in[1];
    reply[1] = static_cast<int>(in[0]) % static_cast<int>(in[1]);
    reply[2] = signed_wide / in[1] >> 32;
    reply[3] = static_cast<u32>(100 * (static_cast<float>(in[1]) / static_cast<float>(in[2])));
    reply[4] = static_cast<u32>(static_cast<double>(in[1]) * in[2] / in[3] * 1000);
    memset(&reply[5], 0xab, in[2]);
    memcpy(&reply[6], &in[0], in[2]);
}

SCENARIO(print) {
    HAP_debug_v2(0, "file.cpp", 12, "%s %5d %#x %lld %.2f %c%%", "text", -3, 255U, -(1LL << 40), 1.5, 'z');
}
