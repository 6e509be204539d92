// Runs under qemu-hexagon. Reads a State (see bench.h), runs the code that it names, writes the State back; repeats.
// STATE_SIZE says whether the vector registers are included.

    .set ARENA, 0xff000000
    .set R, ARENA + 1024
    .set C, R + 128
    .set ENTRY, C + 64
    .set V, C + 128
    .set Q, V + 32 * 128
    .set HAS_VECTORS, STATE_SIZE > V - ARENA

    .macro system_call number, descriptor
    r0 = #\descriptor
    r1 = ##ARENA
    r2 = ##STATE_SIZE
    r6 = #\number
    trap0(#1)
    .endm

    .macro each action, items:vararg
    .irp i, \items
    \action \i
    .endr
    .endm

    .macro each_of_32 action
    each \action, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    .endm

    .macro load_r i
    r\i = memw(r31 + #4 * \i)
    .endm
    .macro save_r i
    .if \i
    memw(r0 + #4 * \i) = r\i
    .endif
    .endm
    .macro load_c i
    r0 = memw(r31 + #C - R + 4 * \i)
    c\i = r0
    .endm
    .macro save_c i
    r1 = c\i
    memw(r0 + #C - R + 4 * \i) = r1
    .endm
    .macro load_v i
    v\i = vmem(r0++#1)
    .endm
    .macro save_v i
    vmem(r0++#1) = v\i
    .endm
    .macro load_q i
    v0 = vmem(r0++#1)
    q\i = vand(v0, r1)
    .endm
    .macro save_q i
    v0 = vand(q\i, r1)
    vmem(r0++#1) = v0
    .endm

    .text
    // Every case ends by jumping here, to the start of the section.
    memw(r0 = ##R) = r0
    each_of_32 save_r
    each save_c, 0,1,2,3,4,6,7,8,10,11,12,13
    .if HAS_VECTORS
    r0 = ##V
    r1 = #-1
    each_of_32 save_v
    each save_q, 0,1,2,3
    .endif
    system_call 64, 1

next_case:
    system_call 63, 0
    p0 = cmp.eq(r0, #0)
    if (p0) jump finish
    // Drops any reservation that the last case left.
    r0 = ##ENTRY + 4
    memw_locked(r0, p0) = r0
    .if HAS_VECTORS
    r0 = ##Q
    r1 = #-1
    each load_q, 0,1,2,3
    r0 = ##V
    each_of_32 load_v
    .endif
    r31 = ##R
    each load_c, 0,1,2,3,4,6,7,8,10,11,12,13
    each_of_32 load_r
    r31 = ##ENTRY
    r31 = memw(r31)
    jumpr r31

finish:
    r6 = #93
    trap0(#1)

    .globl _start
_start:
    // mmap(ARENA, 8 KiB, read and write, private and fixed and anonymous)
    r0 = ##ARENA
    r1 = #8192
    r3:2 = combine(#0x32, #3)
    r5:4 = combine(#0, #-1)
    r6 = #222
    trap0(#1)
    jump next_case

    .section .cases, "ax"
    .incbin "cases.bin"
