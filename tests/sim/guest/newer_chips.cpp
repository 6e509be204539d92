// Scenarios for what v79 and v81 add: hidden qfloat bits and extended mappings.
#include "guest.h"

extern "C" [[gnu::weak]] int HAP_mem_request(void* request);

// V1 = 10^6 - 10^6 as a qfloat, which is zero only with its hidden bits. The code between must bring it to V2 as an sf.
#define WITH_DIFFERENCE(code)                                                                                     \
    asm volatile("v0 = vsplat(%1)\n v1.qf32 = vsub(v0.sf, v0.sf)\n p0 = cmp.gt(%2, #0)\n" code "\n vmem(%0) = v2" \
                 :                                                                                                \
                 : "r"(reply), "r"(0x49742400), "r"(request.breaks_rule)                                          \
                 : "v0", "v1", "v2", "v3", "v4", "p0", "memory")

SCENARIO(copy_qfloat) { WITH_DIFFERENCE("v3.qf32 = vsub(v0.sf, v0.sf)\n if (p0) v3 = v1\n v2.sf = v3.qf32"); }

SCENARIO(spill_qfloat) { WITH_DIFFERENCE("vmem(%0) = v1\n if (!p0) jump 1f\n v1 = vmem(%0)\n 1: v2.sf = v1.qf32"); }

SCENARIO(forward_qfloat) {
    WITH_DIFFERENCE(
        "{ v3.tmp = v1\n v2.sf = v3.qf32 }\n if (!p0) jump 1f\n { v1.tmp = vmem(%0 + #0)\n v2.sf = v1.qf32 }\n 1:");
}

SCENARIO(forward_ieee_as_qfloat) {
    WITH_DIFFERENCE("v2.sf = v1.qf32\n if (!p0) jump 1f\n { v1.tmp = v0\n v2.sf = v1.qf32 }\n 1:");
}

// Each instruction overwrites the other's operand, so the simulator itself has to set one aside.
SCENARIO(swap_qfloats) { WITH_DIFFERENCE("{ v1.qf32 = vmpy(v0.sf, v0.sf)\n v0.sf = v1.qf32 }\n v2 = v0"); }

namespace {

u64 map_extended(const Request& request) {
    u64 words[7] = {3, 0, kSharedSize, u64{2} << 32 | 0x21, request.shared_buffer};
    return HAP_mem_request && HAP_mem_request(words) == 0 ? words[6] : 0;
}

int unmap_extended(u64 address) {
    u64 words[7] = {4, address, kSharedSize};
    return HAP_mem_request ? HAP_mem_request(words) : -1;
}

// Two rows of 8 bytes, 100 apart at the source.
Descriptor far_copy(u64 to, u64 from) {
    const u32 high_bytes = (to >> 32) << 16 | (from >> 32) << 8;
    return {{0, Descriptor::kRectangular | Descriptor::kBypass | 8, u32(from), u32(to), high_bytes | 10, 2 << 24 | 8,
             100 << 8}};
}

}  // namespace

// Replies with the address, the 16 bytes, and the status of the unmapping.
SCENARIO(read_extended) {
    const u64 address = map_extended(request);
    memcpy(reply, &address, 8);
    if (address == 0) return;
    u8* vtcm = acquire_vtcm();
    transfer(far_copy(address_of(vtcm), address + 1000));
    memcpy(reply + 2, vtcm, 16);
    reply[6] = unmap_extended(address);
}

SCENARIO(map_low) { reply[0] = address_of(map_shared(request)); }

SCENARIO(load_from_extended) {
    const u32 low_bits = map_extended(request);
    reply[0] = load_word(request.breaks_rule ? reinterpret_cast<void*>(low_bits) : reply);
}

SCENARIO(truncate_extended_address) {
    const u64 address = map_extended(request);
    transfer(far_copy(address_of(acquire_vtcm()), request.breaks_rule ? u32(address) : address));
}

SCENARIO(write_extended) {
    const u64 address = map_extended(request);
    const u32 vtcm = address_of(acquire_vtcm());
    transfer(request.breaks_rule ? far_copy(address, vtcm) : far_copy(vtcm, address));
}

SCENARIO(read_past_extended) {
    transfer(far_copy(address_of(acquire_vtcm()), map_extended(request) + kSharedSize - 108 + request.breaks_rule));
}

SCENARIO(unmap_extended_early) {
    const u64 address = map_extended(request);
    Descriptor descriptor = far_copy(address_of(acquire_vtcm()), address);
    dma_start(&descriptor);
    if (!request.breaks_rule) dma_wait();
    reply[0] = unmap_extended(address);
}
