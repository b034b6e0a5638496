#define IK_FUNCTION static __device__ __forceinline__
#define IK_OUTLINED static __device__ __noinline__
#ifdef IK_MAX_REGISTERS
// Each quarter of a processor has 512 registers for each lane, and gives them to whole warps.
#define IK_LEAST_BLOCKS(threads) (512 / IK_MAX_REGISTERS * 4 / (((threads) + 31) / 32))
#define IK_KERNEL(threads) \
    extern "C" __global__ void __launch_bounds__(threads, IK_LEAST_BLOCKS(threads) ? IK_LEAST_BLOCKS(threads) : 1)
#else
#define IK_KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#endif
#define IK_CONSTANT_PARAMETER const __grid_constant__
#define IK_TABLE static __device__ const
#define IK_SHARED static __shared__
#define IK_OFFSET(type, member) ((u64)__INTADDR__(&((type*)0)->member))
#define IK_ASSUME __builtin_assume
#define IK_WARP_SIZE 32u
#define IK_F32(function) function##f
#define IK_F64(function) function
#define IK_RETURN_NATIVE(...) return __VA_ARGS__

// The assembler may move a load of read-only memory above this wait, but not above the test of the status that follows it.
#if __CUDA_ARCH__ == 900
#define IK_AWAIT_EARLIER_KERNEL() asm volatile("griddepcontrol.wait;" ::: "memory")
#endif

extern __shared__ __align__(64) u8 ik_sized_at_launch[];

IK_FUNCTION u32 ik_along(dim3 v, u32 axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }
IK_FUNCTION u32 ik_hardware_thread(u32 axis) { return ik_along(threadIdx, axis); }
IK_FUNCTION u32 ik_hardware_extent(u32 axis) { return ik_along(blockDim, axis); }
IK_FUNCTION u32 ik_block_position(u32 axis) { return ik_along(blockIdx, axis); }
IK_FUNCTION u32 ik_grid_extent(u32 axis) { return ik_along(gridDim, axis); }

// Barriers and warp operations do not wait for a thread that has exited. A trap would end the context.
// The loop is never reached. It tells the optimiser that the thread does not go on, and unlike
// `__builtin_unreachable()` it is no licence to delete what came before.
IK_FUNCTION void ik_exit() {
    asm volatile("exit;");
    for (;;) __threadfence_block();
}
// For sm_100 and later, NVRTC 13.2 to 13.5 delete each call of a function that never returns, and with it the check that
// led there. So each function that is not inlined first seems to return, in a branch that only the assembler can remove.
IK_FUNCTION bool ik_hidden_false() {
    u32 zero;
    asm("mov.u32 %0, 0;" : "=r"(zero));
    return zero;
}
#define IK_SEEM_TO_RETURN(...) if (ik_hidden_false()) return __VA_ARGS__
// With a visible exit after a barrier, NVIDIA's assembler would copy a tiled loop's registers in every pass.
#define IK_EXITS_IN_REPORT true
// Such a loop is also shorter if the barrier's report never returns. That is left to compilers that are known to keep it.
#define IK_KEEPS_LAST_CALLS (__CUDA_ARCH__ < 1000 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ <= 1305)
IK_FUNCTION u32 ik_block_size();
IK_FUNCTION void ik_prepare_barriers() {}
IK_FUNCTION bool ik_all_arrive() { return __syncthreads_count(true) == ik_block_size(); }
IK_FUNCTION u32 ik_count_votes(bool condition) { return __syncthreads_count(condition); }
IK_FUNCTION void ik_sync_lanes(u64 lanes) { __syncwarp((u32)lanes); }
IK_FUNCTION u64 ik_ballot_lanes(u64 lanes, bool condition) { return __ballot_sync((u32)lanes, condition); }
IK_FUNCTION u32 ik_shuffle_lanes(u64 lanes, u32 word, u32 lane) { return __shfl_sync((u32)lanes, word, lane); }

IK_FUNCTION void ik_fence() { asm volatile("fence.sc.gpu;" ::: "memory"); }
IK_FUNCTION void ik_fence_for_host() { __threadfence_system(); }

#define IK_ORDERED(T, width, constraint) \
    IK_FUNCTION T ik_atomic_load_acquire(T* p) { \
        T value; \
        asm volatile("ld.acquire.gpu.b" width " %0, [%1];" : "=" constraint(value) : "l"(p) : "memory"); \
        return value; \
    } \
    IK_FUNCTION void ik_atomic_store_release(T* p, T value) { \
        asm volatile("st.release.gpu.b" width " [%0], %1;" ::"l"(p), constraint(value) : "memory"); \
    }
IK_ORDERED(u32, "32", "r") IK_ORDERED(i32, "32", "r") IK_ORDERED(u64, "64", "l") IK_ORDERED(i64, "64", "l")

template <class T> IK_FUNCTION T ik_atomic_load(T* p) { return *(volatile T*)p; }
template <class T> IK_FUNCTION void ik_atomic_store(T* p, T value) { *(volatile T*)p = value; }

// The block's scope keeps these in the first-level cache. In PTX, a race from beyond it only leaves open which value is read.
IK_FUNCTION bool ik_is_global(const void* p) { return __isGlobal(p); }
#define IK_GLOBAL(p) "l"(__cvta_generic_to_global(p))
#define IK_RELAXED(T, width, Register, constraint) \
    IK_FUNCTION T ik_load_word(T* p) { \
        Register value; \
        asm volatile("ld.relaxed.cta.global.u" width " %0, [%1];" : "=" constraint(value) : IK_GLOBAL(p)); \
        return value; \
    } \
    IK_FUNCTION void ik_store_word(T* p, T value) { \
        asm volatile("st.relaxed.cta.global.u" width " [%0], %1;" ::IK_GLOBAL(p), constraint((Register)value)); \
    }
IK_RELAXED(u8, "8", u16, "h") IK_RELAXED(u16, "16", u16, "h") IK_RELAXED(u32, "32", u32, "r") IK_RELAXED(u64, "64", u64, "l")
struct alignas(16) ik_widest_word { u32 x, y, z, w; };
IK_FUNCTION ik_widest_word ik_load_word(ik_widest_word* p) {
    ik_widest_word v;
    asm volatile("ld.relaxed.cta.global.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : IK_GLOBAL(p));
    return v;
}
IK_FUNCTION void ik_store_word(ik_widest_word* p, ik_widest_word v) {
    asm volatile("st.relaxed.cta.global.v4.u32 [%0], {%1, %2, %3, %4};"
        ::IK_GLOBAL(p), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w));
}

#define IK_ATOMICS(T, U) \
    IK_FUNCTION T ik_atomic_swap(T* p, T v) { return atomicExch((U*)p, (U)v); } \
    IK_FUNCTION T ik_atomic_add(T* p, T v) { return atomicAdd((U*)p, (U)v); } \
    IK_FUNCTION T ik_atomic_sub(T* p, T v) { return atomicAdd((U*)p, 0 - (U)v); } \
    IK_FUNCTION T ik_atomic_min(T* p, T v) { return atomicMin(p, v); } \
    IK_FUNCTION T ik_atomic_max(T* p, T v) { return atomicMax(p, v); } \
    IK_FUNCTION T ik_atomic_and(T* p, T v) { return atomicAnd((U*)p, (U)v); } \
    IK_FUNCTION T ik_atomic_or(T* p, T v) { return atomicOr((U*)p, (U)v); } \
    IK_FUNCTION T ik_atomic_xor(T* p, T v) { return atomicXor((U*)p, (U)v); } \
    IK_FUNCTION T ik_atomic_compare_exchange(T* p, T current, T v) { return atomicCAS((U*)p, (U)current, (U)v); }
IK_ATOMICS(u32, u32) IK_ATOMICS(i32, u32) IK_ATOMICS(u64, u64) IK_ATOMICS(i64, u64)
IK_FUNCTION f32 ik_atomic_add(f32* p, f32 v) { return atomicAdd(p, v); }
#if __CUDA_ARCH__ >= 600
IK_FUNCTION f64 ik_atomic_add(f64* p, f64 v) { return atomicAdd(p, v); }
#endif

// NVIDIA's assembler takes the 16-bit negative of -32768, and the 32-bit absolute value of the lowest number, to be above
// zero. Hiding results from the optimiser keeps it from choosing those two instructions.
IK_FUNCTION u32 ik_as_written(u32 x) { asm("" : "+r"(x)); return x; }
#define IK_AS_WRITTEN ik_as_written

#define IK_RETURN_CONVERTED(T, instruction, to, from, x) { T y; asm(instruction " %0, %1;" : to(y) : from(x)); return y; }
#define IK_RETURN_ToF16(x) IK_RETURN_CONVERTED(u16, "cvt.rn.f16.f32", "=h", "f", x)
#define IK_RETURN_FromF16(x) IK_RETURN_CONVERTED(f32, "cvt.f32.f16", "=f", "h", x)
#if __CUDA_ARCH__ >= 800
#define IK_RETURN_ToBf16(x) IK_RETURN_CONVERTED(u16, "cvt.rn.bf16.f32", "=h", "f", x)
#endif

// NVRTC turns `a > b ? a : b` into a maximum. For floats that gives the other zero when they are -0 and +0, and for
// sm_90 the assembler reads a comparison with a 16-bit maximum from the wrong half of the register. So the optimiser
// must not see that the value compared is the one chosen.
IK_FUNCTION f32 ik_hidden(f32 x) { asm("" : "+f"(x)); return x; }
IK_FUNCTION f64 ik_hidden(f64 x) { asm("" : "+d"(x)); return x; }
IK_FUNCTION i32 ik_hidden(i32 x) { asm("" : "+r"(x)); return x; }
#define IK_COMPARED ik_hidden

// NVIDIA's assembler first tests whether an argument is extreme, and only then starts on the usual steps. These take the
// same steps while the test is under way, and leave extreme arguments to it.
#if !defined(IK_FAST_MATHS) && __CUDA_ARCH__ == 900
#define IK_HAS_OWN_ROOT_AND_RECIPROCAL
IK_FUNCTION f32 ik_sqrt(f32 x) {
    f32 y;
    asm("{ .reg .f32 r, s, e; .reg .u32 b; .reg .pred p;"
        "rsqrt.approx.ftz.f32 r, %1; mul.rn.f32 s, %1, r; mul.rn.f32 r, r, 0f3F000000;"
        "neg.f32 e, s; fma.rn.f32 e, e, s, %1; fma.rn.f32 s, e, r, s;"
        "mov.b32 b, %1; sub.u32 b, b, 0x0D000000; setp.le.u32 p, b, 0x727FFFFF;"
        "@p bra USUAL; sqrt.rn.f32 s, %1; USUAL: mov.f32 %0, s; }" : "=f"(y) : "f"(x));
    return y;
}
IK_FUNCTION f32 ik_reciprocal(f32 x) {
    f32 y;
    asm("{ .reg .f32 r, e; .reg .u32 b; .reg .pred p;"
        "rcp.approx.ftz.f32 r, %1; fma.rn.f32 e, %1, r, 0fBF800000; neg.f32 e, e; fma.rn.f32 r, r, e, r;"
        "mov.b32 b, %1; mad.lo.u32 b, b, 2, 0xFF000000; setp.lt.u32 p, b, 0xFB000000;"
        "@p bra USUAL; rcp.rn.f32 r, %1; USUAL: mov.f32 %0, r; }" : "=f"(y) : "f"(x));
    return y;
}
#endif

IK_FUNCTION u32 ik_count_ones(u32 x) { return __popc(x); }
IK_FUNCTION u32 ik_count_ones(u64 x) { return __popcll(x); }
IK_FUNCTION u32 ik_leading_zeros(u32 x) { return __clz(x); }
IK_FUNCTION u32 ik_leading_zeros(u64 x) { return __clzll(x); }
IK_FUNCTION u32 ik_reverse_bits(u32 x) { return __brev(x); }
IK_FUNCTION u64 ik_reverse_bits(u64 x) { return __brevll(x); }
IK_FUNCTION u64 ik_mul_high(u64 a, u64 b) { return __umul64hi(a, b); }

IK_FUNCTION u32 ik_bitcast(f32 x) { return __float_as_uint(x); }
IK_FUNCTION f32 ik_bitcast(u32 x) { return __uint_as_float(x); }
IK_FUNCTION u64 ik_bitcast(f64 x) { return __double_as_longlong(x); }
IK_FUNCTION f64 ik_bitcast(u64 x) { return __longlong_as_double(x); }

// These instructions saturate, and the first two also turn NaN into 0. CUDA's functions for them are undefined out of
// range, which NVRTC 12.8 and 12.9 make use of.
IK_FUNCTION void ik_saturate(i32& to, f32 x) { asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(to) : "f"(x)); }
IK_FUNCTION void ik_saturate(u32& to, f32 x) { asm("cvt.rzi.u32.f32 %0, %1;" : "=r"(to) : "f"(x)); }
IK_FUNCTION void ik_saturate(u64& to, f32 x) {
    asm("cvt.rzi.u64.f32 %0, %1;" : "=l"(to) : "f"(x));
    if (x != x) to = 0;
}
