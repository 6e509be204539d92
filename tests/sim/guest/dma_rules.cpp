// Each scenario breaks one rule about DMA when asked to, and otherwise does the same job well.
#include "guest.h"

// The test supplies words 1 and 4 to 7, and how far the descriptor is from being aligned.
SCENARIO(issue_descriptor) {
    const u32* given = request.arguments;
    auto* words = reinterpret_cast<u32*>(allocate(128) + given[0]);
    const u32 descriptor[] = {
        0,        given[1], address_of(map_shared(request)), address_of(acquire_vtcm()), given[2], given[3],
        given[4], given[5]};
    memcpy(words, descriptor, sizeof(descriptor));
    dma_start(words);
    dma_wait();
}

SCENARIO(issue_unreleased) {
    Descriptor descriptor = Descriptor::linear(acquire_vtcm(), map_shared(request), 128);
    if (!request.breaks_rule) asm volatile("release(%0):at" : : "r"(&descriptor) : "memory");
    asm volatile("dmstart(%0)" : : "r"(&descriptor) : "memory");
    dma_wait();
}

SCENARIO(reuse_descriptor) {
    const Descriptor original = Descriptor::linear(acquire_vtcm(), map_shared(request), 128);
    Descriptor descriptor = original;
    dma_start(&descriptor);
    dma_wait();
    descriptor.words[1] = original.words[1];
    if (!request.breaks_rule) descriptor = original;
    dma_start(&descriptor);
    dma_wait();
}

SCENARIO(copy_past_buffer) {
    transfer(Descriptor::linear(acquire_vtcm(), map_shared(request), kSharedSize + request.breaks_rule));
}

SCENARIO(copy_to_read_only) {
    transfer(Descriptor::linear(map_shared(request, request.breaks_rule ? 1 : 3), acquire_vtcm(), 128));
}

SCENARIO(copy_onto_source) {
    u8* vtcm = acquire_vtcm();
    transfer(Descriptor::linear(vtcm + 128 - request.breaks_rule, vtcm, 128));
}

namespace {

// Two loads, into the first and the second KiB of VTCM.
struct TwoLoads {
    explicit TwoLoads(const Request& request)
        : shared(map_shared(request)),
          vtcm(acquire_vtcm()),
          first(Descriptor::linear(vtcm, shared, 1024)),
          second(Descriptor::linear(vtcm + 1024, shared, 1024)) {}
    ~TwoLoads() { dma_wait(); }

    u8* shared;
    u8* vtcm;
    Descriptor first;
    Descriptor second;
};

}  // namespace

SCENARIO(link_to_wrong_tail) {
    TwoLoads loads(request);
    Descriptor stranger = {};
    dma_start(&loads.first);
    dma_link(request.breaks_rule ? stranger : loads.first, loads.second);
}

SCENARIO(start_twice) {
    TwoLoads loads(request);
    dma_start(&loads.first);
    if (!request.breaks_rule) dma_wait();
    dma_start(&loads.second);
}

SCENARIO(chain_in_a_circle) {
    TwoLoads loads(request);
    loads.first.words[0] = address_of(&loads.second);
    loads.second.words[0] = request.breaks_rule ? address_of(&loads.first) : 0;
    dma_start(&loads.first);
}

SCENARIO(rewrite_descriptor) {
    TwoLoads loads(request);
    dma_start(&loads.first);
    store_word(&(request.breaks_rule ? loads.first : loads.second).words[2], 0);
}

// The data would long have arrived, but nothing has told the guest so.
SCENARIO(read_without_waiting) {
    TwoLoads loads(request);
    dma_start(&loads.first);
    qurt_sleep(1000);
    while (!request.breaks_rule && !loads.first.is_done()) pause();
    reply[0] = load_word(loads.vtcm);
}

SCENARIO(wait_for_wrong_descriptor) {
    TwoLoads loads(request);
    dma_start(&loads.first);
    dma_link(loads.first, loads.second);
    while (!(request.breaks_rule ? loads.first : loads.second).is_done()) pause();
    reply[0] = load_word(loads.vtcm) + load_word(loads.vtcm + 1024);
}

// Rows of 5 bytes start at 0, 12, 24 and so on.
SCENARIO(read_between_rows) {
    TwoLoads loads(request);
    loads.first = Descriptor::rectangle(loads.vtcm, 12, loads.shared, 5, 5, 20);
    dma_start(&loads.first);
    reply[0] = *static_cast<volatile u8*>(loads.vtcm + (request.breaks_rule ? 16 : 17));
    reply[1] = load_word(loads.vtcm + 20);
}

SCENARIO(store_masked_beside_transfer) {
    TwoLoads loads(request);
    loads.first = Descriptor::linear(loads.vtcm + 50, loads.shared, 50);
    dma_start(&loads.first);
    asm volatile("q0 = vsetq(%1)\n if (q0) vmem(%0) = v0"
                 :
                 : "r"(loads.vtcm), "r"(50 + request.breaks_rule)
                 : "q0", "memory");
}

SCENARIO(overwrite_source) {
    TwoLoads loads(request);
    loads.first = Descriptor::linear(loads.shared, loads.vtcm, 100);
    dma_start(&loads.first);
    reply[0] = load_word(loads.vtcm);
    store_word(loads.vtcm + (request.breaks_rule ? 96 : 100), 1);
}

SCENARIO(read_back_unordered) {
    TwoLoads loads(request);
    loads.first = Descriptor::linear(loads.shared, loads.vtcm, 1024);
    if (!request.breaks_rule) loads.second.words[1] |= Descriptor::kOrdered;
    dma_start(&loads.first);
    dma_link(loads.first, loads.second);
}

// The order bit means nothing to another thread's engine.
SCENARIO(read_back_from_other_thread) {
    TwoLoads loads(request);
    loads.first = Descriptor::linear(loads.shared, loads.vtcm, 1024);
    loads.second.words[1] |= Descriptor::kOrdered;
    dma_start(&loads.first);
    if (!request.breaks_rule) dma_wait();
    qurt_thread_join(start_thread([](void* load) { transfer(*static_cast<Descriptor*>(load)); }, &loads.second),
                     nullptr);
}

SCENARIO(return_early) {
    static Descriptor descriptor;
    descriptor = Descriptor::linear(map_shared(request), acquire_vtcm(), 128);
    dma_start(&descriptor);
    while (!request.breaks_rule && dma_poll() != 0) pause();
}

SCENARIO(unmap_early) {
    TwoLoads loads(request);
    dma_start(&loads.first);
    if (!request.breaks_rule) dma_wait();
    HAP_munmap(loads.shared, kSharedSize);
}

SCENARIO(send_dirty_bytes) {
    u8* bytes = allocate(128);
    store_word(bytes, 1);
    if (!request.breaks_rule) qurt_mem_cache_clean(bytes, 128, kFlush, 1);
    transfer(Descriptor::linear(acquire_vtcm(), bytes, 128));
}

SCENARIO(receive_under_dirty_bytes) {
    u8* bytes = allocate(128);
    store_word(bytes, 1);
    transfer(Descriptor::linear(bytes, acquire_vtcm(), 128, request.breaks_rule ? Descriptor::kBypass : 0));
}

SCENARIO(send_to_host_through_cache) {
    transfer(
        Descriptor::linear(map_shared(request), acquire_vtcm(), 128, request.breaks_rule ? 0 : Descriptor::kBypass));
}

namespace {

u8* received_behind_cache(const Request& request) {
    u8* bytes = allocate(128);
    load_word(bytes);
    transfer(Descriptor::linear(bytes, acquire_vtcm(), 128));
    if (!request.breaks_rule) qurt_mem_cache_clean(bytes, 128, kInvalidate, 1);
    return bytes;
}

}  // namespace

SCENARIO(read_stale_line) { reply[0] = load_word(received_behind_cache(request)); }

SCENARIO(write_stale_line) { store_word(received_behind_cache(request), 1); }
