// Each scenario breaks one rule about memory or instructions when asked to, and otherwise does the same job well.
#include "guest.h"

SCENARIO(read_null) { reply[0] = load_word(request.breaks_rule ? nullptr : &request); }

SCENARIO(read_past_allocation) { reply[0] = load_word(allocate(256) + (request.breaks_rule ? 256 : 252)); }

SCENARIO(read_after_free) {
    u8* bytes = allocate(256);
    const u32 address = address_of(bytes);
    if (request.breaks_rule) free(bytes);
    reply[0] = load_word(reinterpret_cast<void*>(address));
}

SCENARIO(read_vector_past_vtcm) {
    const u8* last = acquire_vtcm(64 << 10) + (64 << 10) - 128;
    asm volatile("v0 = vmemu(%0)" : : "r"(last + request.breaks_rule) : "v0");
}

SCENARIO(read_misaligned) { reply[0] = load_word(allocate(128) + (request.breaks_rule ? 2 : 4)); }

SCENARIO(write_constant) {
    static const u32 kConstant = 1;
    static u32 variable;
    store_word(request.breaks_rule ? &kConstant : &variable, 2);
}

SCENARIO(write_input) { store_word(request.breaks_rule ? static_cast<const void*>(&request) : reply, 2); }

SCENARIO(write_read_only_mapping) {
    u8* shared = map_shared(request, request.breaks_rule ? 1 : 3);
    store_word(shared, 1);
    qurt_mem_cache_clean(shared, 4, kFlush, 1);
}

SCENARIO(call_data) {
    const u32 target = request.breaks_rule ? address_of(reply) : reinterpret_cast<u32>(qurt_thread_get_id);
    reply[0] = reinterpret_cast<u32 (*)()>(target)();
}

SCENARIO(free_twice) {
    const volatile u32 address = address_of(allocate(8));
    free(reinterpret_cast<void*>(address));
    if (request.breaks_rule) free(reinterpret_cast<void*>(address));
}

SCENARIO(divide_by_zero) { reply[0] = request.shared_buffer / (1 - request.breaks_rule); }

extern "C" [[gnu::noinline]] u32 recurse(u32 depth) {
    u32 ballast[64];
    store_word(ballast, depth);
    return depth == 0 ? 0 : recurse(depth - 1) + load_word(ballast);
}

SCENARIO(overflow_rpc_stack) { reply[0] = recurse(request.breaks_rule ? 100 : 10); }

SCENARIO(overflow_thread_stack) {
    u32 depth = request.breaks_rule ? 20 : 5;
    const auto entry = [](void* argument) { *static_cast<u32*>(argument) = recurse(*static_cast<u32*>(argument)); };
    qurt_thread_join(start_thread(entry, &depth), nullptr);
}

SCENARIO(read_shared) {
    const u8* shared = map_shared(request);
    qurt_mem_cache_clean(shared, 128, kInvalidate, 1);
    reply[0] = load_word(shared + (request.breaks_rule ? 128 : 124));
}

// The test runs this one twice.
SCENARIO(reread_shared) {
    static const u8* shared;
    if (!shared || !request.breaks_rule) {
        if (!shared) shared = map_shared(request);
        qurt_mem_cache_clean(nullptr, 0, kFlushInvalidateAll, 1);
    }
    reply[0] = load_word(shared);
}

SCENARIO(write_shared) {
    u8* shared = map_shared(request);
    store_word(shared + 256, 5);
    if (!request.breaks_rule) asm volatile("dccleaninva(%0)" : : "r"(shared + 256) : "memory");
}

SCENARIO(invalidate_dirty) {
    u8* bytes = allocate(128);
    store_word(bytes, 5);
    if (!request.breaks_rule) asm volatile("dccleana(%0)" : : "r"(bytes) : "memory");
    asm volatile("dcinva(%0)" : : "r"(bytes) : "memory");
}

[[gnu::always_inline]] inline void gather(void* to, const void* region, u32 size) {
    asm volatile("m0 = %2\n v0 = #0\n { vtmp.w = vgather(%1, m0, v0.w).w\n vmem(%0) = vtmp.new }"
                 :
                 : "r"(to), "r"(region), "r"(size - 1)
                 : "m0", "v0", "memory");
}

SCENARIO(gather_from_heap) {
    u8* vtcm = acquire_vtcm();
    gather(vtcm, request.breaks_rule ? allocate(128) : vtcm + 128, 128);
}

SCENARIO(gather_to_heap) {
    u8* vtcm = acquire_vtcm();
    gather(request.breaks_rule ? allocate(128) : vtcm + 128, vtcm, 128);
}

// The test gives VTCM pages of 64 KiB.
SCENARIO(gather_across_page) {
    u8* vtcm = acquire_vtcm();
    gather(vtcm, vtcm + (63 << 10), 1024 + request.breaks_rule);
}

SCENARIO(scatter_to_heap) {
    asm volatile("m0 = %1\n v0 = #0\n vscatter(%0, m0, v0.w).w = v0"
                 :
                 : "r"(request.breaks_rule ? allocate(128) : acquire_vtcm()), "r"(127)
                 : "m0", "v0", "memory");
}

SCENARIO(add_ieee_vectors) {
    // v0.sf = vadd(v1.sf, v2.sf), which the assembler accepts only with a flag that no library should have.
    if (request.breaks_rule) asm volatile(".word 0x1f82e1c0" ::: "v0");
    asm volatile("v0.qf32 = vadd(v1.sf, v2.sf)" ::: "v0");
}

SCENARIO(trap_to_kernel) {
    if (request.breaks_rule) asm volatile("trap0(#1)");
}

SCENARIO(run_garbage) {
    if (request.breaks_rule) asm volatile(".word 0xffffffff");
}

SCENARIO(round_toward_zero) { asm volatile("usr = %0" : : "r"(request.breaks_rule << 22)); }

SCENARIO(map_buffer) {
    u8* shared = map_shared(request);
    if (!request.breaks_rule) reply[0] = HAP_munmap(shared, kSharedSize);
}

namespace {

volatile u32 flag;

void raise_flag(void* forgets) {
    qurt_sleep(100);
    if (forgets) return;
    flag = 1;
    qurt_futex_wake(&flag, 1);
}

}  // namespace

SCENARIO(sleep_on_flag) {
    start_thread(raise_flag, reinterpret_cast<void*>(request.breaks_rule));
    while (!flag) qurt_futex_wait(&flag, 0);
}

SCENARIO(spin_on_flag) {
    start_thread(raise_flag, reinterpret_cast<void*>(request.breaks_rule));
    while (!flag) pause();
}
