#define IK_FUNCTION static inline
#define IK_OUTLINED static __attribute__((noinline))
#define IK_KERNEL(threads) static void
#define IK_CONSTANT_PARAMETER const
#define IK_TABLE static const
#define IK_SHARED static thread_local
#define IK_OFFSET __builtin_offsetof

extern "C" {
void* memcpy(void*, const void*, unsigned long);
f32 sqrtf(f32), fabsf(f32), floorf(f32), ceilf(f32), truncf(f32), roundf(f32), rintf(f32), fmaf(f32, f32, f32), fmodf(f32, f32);
f64 sqrt(f64), fabs(f64), floor(f64), ceil(f64), trunc(f64), round(f64), rint(f64), fma(f64, f64, f64), fmod(f64, f64);
}

// `block.rs` has the twins of these two.
enum ik_request : u32 { IK_EXIT, IK_BARRIER, IK_BALLOT, IK_SHUFFLE };
struct ik_host_thread {
    struct { u8* memory; u32 extent[3], position[3], grid[3]; } block;
    u32 position[3];
    u64 (*suspend)(const ik_host_thread*, ik_request, u64 lanes, u32 value, u32 lane);
};
static thread_local const ik_host_thread* ik_current;
#define ik_sized_at_launch ik_current->block.memory

IK_FUNCTION u64 ik_suspend(ik_request request, u64 lanes, u32 value, u32 lane) {
    const ik_host_thread* self = ik_current;
    u64 answer = self->suspend(self, request, lanes, value, lane);
    ik_current = self;
    return answer;
}

IK_FUNCTION u32 ik_hardware_thread(u32 axis) { return ik_current->position[axis]; }
IK_FUNCTION u32 ik_hardware_extent(u32 axis) { return ik_current->block.extent[axis]; }
IK_FUNCTION u32 ik_block_position(u32 axis) { return ik_current->block.position[axis]; }
IK_FUNCTION u32 ik_grid_extent(u32 axis) { return ik_current->block.grid[axis]; }

IK_FUNCTION void ik_exit() { ik_suspend(IK_EXIT, 0, 0, 0); __builtin_unreachable(); }
IK_FUNCTION u32 ik_count_arrivals(bool condition) { return ik_suspend(IK_BARRIER, 0, condition, 0); }
IK_FUNCTION u64 ik_ballot_lanes(u64 lanes, bool condition) { return ik_suspend(IK_BALLOT, lanes, condition, 0); }
IK_FUNCTION void ik_sync_lanes(u64 lanes) { ik_ballot_lanes(lanes, false); }
IK_FUNCTION u32 ik_shuffle_lanes(u64 lanes, u32 word, u32 lane) { return ik_suspend(IK_SHUFFLE, lanes, word, lane); }

IK_FUNCTION void ik_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
IK_FUNCTION void ik_fence_for_host() { ik_fence(); }

#define IK_ATOMIC template <class T> IK_FUNCTION
IK_ATOMIC T ik_atomic_load(T* p) { return __atomic_load_n(p, __ATOMIC_RELAXED); }
IK_ATOMIC T ik_atomic_load_acquire(T* p) { return __atomic_load_n(p, __ATOMIC_ACQUIRE); }
IK_ATOMIC void ik_atomic_store(T* p, T v) { __atomic_store_n(p, v, __ATOMIC_RELAXED); }
IK_ATOMIC void ik_atomic_store_release(T* p, T v) { __atomic_store_n(p, v, __ATOMIC_RELEASE); }
IK_ATOMIC T ik_atomic_swap(T* p, T v) { return __atomic_exchange_n(p, v, __ATOMIC_RELAXED); }
IK_ATOMIC T ik_atomic_add(T* p, T v) { return __atomic_fetch_add(p, v, __ATOMIC_RELAXED); }
IK_ATOMIC T ik_atomic_sub(T* p, T v) { return __atomic_fetch_sub(p, v, __ATOMIC_RELAXED); }
IK_ATOMIC T ik_atomic_and(T* p, T v) { return __atomic_fetch_and(p, v, __ATOMIC_RELAXED); }
IK_ATOMIC T ik_atomic_or(T* p, T v) { return __atomic_fetch_or(p, v, __ATOMIC_RELAXED); }
IK_ATOMIC T ik_atomic_xor(T* p, T v) { return __atomic_fetch_xor(p, v, __ATOMIC_RELAXED); }
IK_ATOMIC T ik_atomic_compare_exchange(T* p, T current, T v) {
    __atomic_compare_exchange_n(p, &current, v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return current;
}
IK_ATOMIC T ik_atomic_keep(T* p, T v, bool larger) {
    for (T old = ik_atomic_load(p);; old = ik_atomic_load(p))
        if ((v > old) != larger || ik_atomic_compare_exchange(p, old, v) == old) return old;
}
IK_ATOMIC T ik_atomic_min(T* p, T v) { return ik_atomic_keep(p, v, false); }
IK_ATOMIC T ik_atomic_max(T* p, T v) { return ik_atomic_keep(p, v, true); }

template <class T> IK_FUNCTION u32 ik_count_ones(T x) { return __builtin_popcountll(x); }
template <class T> IK_FUNCTION u32 ik_leading_zeros(T x) { return (x ? __builtin_clzll(x) : 64) - (64 - 8 * sizeof(T)); }
template <class T> IK_FUNCTION T ik_reverse_bits(T x) {
    T reversed = 0;
    for (u32 bit = 0; bit < 8 * sizeof(T); bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}
IK_FUNCTION u64 ik_mul_high(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }

#define IK_BITCAST(From, To) IK_FUNCTION To ik_bitcast(From x) { To to; memcpy(&to, &x, sizeof to); return to; }
IK_BITCAST(f32, u32) IK_BITCAST(u32, f32) IK_BITCAST(f64, u64) IK_BITCAST(u64, f64)

// Calls the kernel with what an array of pointers to its parameters holds, as a driver would.
template <class T> IK_FUNCTION T ik_parameter(void**& next) { T value; memcpy(&value, *next++, sizeof value); return value; }
template <class... P> struct ik_call {
    // Braces evaluate their arguments in order.
    ik_call(void (*kernel)(P...), P... parameters) { kernel(parameters...); }
};
template <class... P> IK_FUNCTION void ik_start(void (*kernel)(P...), void** next) { ik_call<P...>{kernel, ik_parameter<P>(next)...}; }
#define IK_EXPORT(kernel) \
    extern "C" void ik_run(const ik_host_thread* thread, void** parameters) { ik_current = thread; ik_start(kernel, parameters); }
