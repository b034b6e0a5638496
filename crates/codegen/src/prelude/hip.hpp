// This uses the compiler's builtins and ROCm's device libraries, and none of HIP's headers: parsing those
// takes hiprtc longer than compiling most kernels.
#define IK_DEVICE __attribute__((device))
#define IK_FUNCTION static inline IK_DEVICE __attribute__((always_inline))
#define IK_OUTLINED static IK_DEVICE __attribute__((noinline))
#define IK_KERNEL(threads) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, threads))) void
#define IK_CONSTANT_PARAMETER const
#define IK_TABLE static IK_DEVICE const
#define IK_SHARED static __attribute__((shared))
#define IK_OFFSET __builtin_offsetof
#define IK_ASSUME(condition) if (!(condition)) __builtin_unreachable()
#define IK_F32(function) __ocml_##function##_f32
#define IK_F64(function) __ocml_##function##_f64
#define memcpy __builtin_memcpy

#define IK_IMPORT(T, F) extern "C" IK_DEVICE __attribute__((const)) T F(sqrt)(T), F(fabs)(T), F(floor)(T), F(ceil)(T), \
    F(trunc)(T), F(round)(T), F(rint)(T), F(fma)(T, T, T), F(fmod)(T, T);
IK_IMPORT(f32, IK_F32) IK_IMPORT(f64, IK_F64)
extern "C" IK_DEVICE __attribute__((const)) __SIZE_TYPE__
    __ockl_get_local_id(u32), __ockl_get_local_size(u32), __ockl_get_group_id(u32), __ockl_get_num_groups(u32);

extern __attribute__((shared, aligned(64))) u8 ik_sized_at_launch[];

IK_FUNCTION u32 ik_hardware_thread(u32 axis) { return __ockl_get_local_id(axis); }
IK_FUNCTION u32 ik_hardware_extent(u32 axis) { return __ockl_get_local_size(axis); }
IK_FUNCTION u32 ik_block_position(u32 axis) { return __ockl_get_group_id(axis); }
IK_FUNCTION u32 ik_grid_extent(u32 axis) { return __ockl_get_num_groups(axis); }
IK_FUNCTION u32 ik_thread_index();
IK_FUNCTION u32 ik_block_size();

IK_FUNCTION void ik_fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
IK_FUNCTION void ik_fence_for_host() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

// The compiler's scopes: the block, and the device.
enum { IK_WORKGROUP = 3, IK_AGENT = 4 };
#define IK_ATOMIC template <class T> IK_FUNCTION
IK_ATOMIC T ik_atomic_load(T* p) { return __hip_atomic_load(p, __ATOMIC_RELAXED, IK_AGENT); }
IK_ATOMIC T ik_atomic_load_acquire(T* p) { return __hip_atomic_load(p, __ATOMIC_ACQUIRE, IK_AGENT); }
IK_ATOMIC void ik_atomic_store(T* p, T v) { __hip_atomic_store(p, v, __ATOMIC_RELAXED, IK_AGENT); }
IK_ATOMIC void ik_atomic_store_release(T* p, T v) { __hip_atomic_store(p, v, __ATOMIC_RELEASE, IK_AGENT); }
IK_ATOMIC T ik_atomic_swap(T* p, T v) { return __hip_atomic_exchange(p, v, __ATOMIC_RELAXED, IK_AGENT); }
#define IK_UPDATE(name) \
    IK_ATOMIC T ik_atomic_##name(T* p, T v) { return __hip_atomic_fetch_##name(p, v, __ATOMIC_RELAXED, IK_AGENT); }
IK_UPDATE(add) IK_UPDATE(min) IK_UPDATE(max) IK_UPDATE(and) IK_UPDATE(or) IK_UPDATE(xor)
IK_ATOMIC T ik_atomic_sub(T* p, T v) { return ik_atomic_add(p, (T)(0 - (u64)v)); }
IK_ATOMIC T ik_atomic_compare_exchange(T* p, T current, T v) {
    __hip_atomic_compare_exchange_strong(p, &current, v, __ATOMIC_RELAXED, __ATOMIC_RELAXED, IK_AGENT);
    return current;
}

typedef u64 ik_widest_word;
IK_FUNCTION bool ik_is_global(const void* p) { return !__builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void*)p); }
IK_ATOMIC T ik_load_word(T* p) { return ik_atomic_load(p); }
IK_ATOMIC void ik_store_word(T* p, T v) { ik_atomic_store(p, v); }

// The lanes of a wave run in step, so only the compiler has to be kept in order.
IK_FUNCTION void ik_sync_lanes(u64) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
// This gives the votes of all the lanes that are here. `lanes` is 0 where those must be the whole wave.
IK_FUNCTION u64 ik_ballot_lanes(u64 lanes, bool condition) {
    return IK_WARP_SIZE == 64 ? __builtin_amdgcn_ballot_w64(condition) : __builtin_amdgcn_ballot_w32(condition);
}
IK_FUNCTION u32 ik_shuffle_lanes(u64, u32 word, u32 lane) { return __builtin_amdgcn_ds_bpermute(4 * lane, word); }

// A lane cannot end alone, so a failure ends its whole wave, which barriers then no longer wait for. A trap
// would end the process.
//
// The compiler must not learn that this never returns. It would then be free to mask the failed lane and run
// the others first, and they could wait for ever on a failure that has not been reported yet.
IK_FUNCTION void ik_exit() { __asm__ __volatile__("s_endpgm"); }

IK_FUNCTION void ik_sync_waves() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// The hardware's barrier does not say who came, so threads are counted here. Thread 0 also stands for those
// that a block lacks to 1024, so a complete barrier, and only that, carries into the upper bits. The count
// never needs a reset, and a wave that is already at the next barrier cannot make it carry again.
IK_SHARED u32 ik_arrivals;
IK_FUNCTION void ik_prepare_barriers() {
    if (ik_thread_index() == 0) ik_arrivals = 0;
    ik_sync_waves();
}
IK_FUNCTION bool ik_all_arrive() {
    u32 before = __hip_atomic_load(&ik_arrivals, __ATOMIC_RELAXED, IK_WORKGROUP);
    u64 present = ik_ballot_lanes(0, true);
    u32 count = __builtin_popcountll(present) + (ik_thread_index() == 0 ? 1024 - ik_block_size() : 0);
    if (ik_thread_index() % IK_WARP_SIZE == (u32)__builtin_ctzll(present))
        __hip_atomic_fetch_add(&ik_arrivals, count, __ATOMIC_RELAXED, IK_WORKGROUP);
    ik_sync_waves();
    return (before ^ __hip_atomic_load(&ik_arrivals, __ATOMIC_RELAXED, IK_WORKGROUP)) >= 1024;
}

// This follows a complete barrier, so every wave is here, and has read the last vote.
IK_SHARED u32 ik_votes[IK_MAX_WARPS];
IK_FUNCTION u32 ik_count_votes(bool condition) {
    u32 own = __builtin_popcountll(ik_ballot_lanes(0, condition)), count = 0;
    if (ik_thread_index() % IK_WARP_SIZE == 0) ik_votes[ik_thread_index() / IK_WARP_SIZE] = own;
    ik_sync_waves();
    for (u32 wave = 0; wave * IK_WARP_SIZE < ik_block_size(); wave++) count += ik_votes[wave];
    return count;
}

IK_FUNCTION u32 ik_count_ones(u32 x) { return __builtin_popcount(x); }
IK_FUNCTION u32 ik_count_ones(u64 x) { return __builtin_popcountll(x); }
IK_FUNCTION u32 ik_leading_zeros(u32 x) { return x ? __builtin_clz(x) : 32; }
IK_FUNCTION u32 ik_leading_zeros(u64 x) { return x ? __builtin_clzll(x) : 64; }
IK_FUNCTION u32 ik_reverse_bits(u32 x) { return __builtin_bitreverse32(x); }
IK_FUNCTION u64 ik_reverse_bits(u64 x) { return __builtin_bitreverse64(x); }
IK_FUNCTION u64 ik_mul_high(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }

IK_FUNCTION u32 ik_bitcast(f32 x) { return __builtin_bit_cast(u32, x); }
IK_FUNCTION f32 ik_bitcast(u32 x) { return __builtin_bit_cast(f32, x); }
IK_FUNCTION u64 ik_bitcast(f64 x) { return __builtin_bit_cast(u64, x); }
IK_FUNCTION f64 ik_bitcast(u64 x) { return __builtin_bit_cast(f64, x); }
