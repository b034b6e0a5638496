// What AMD's compiler and device libraries give the HIP dialect, for g++. It ignores AMD's other attributes.
#define always_inline unused
#define shared section("ik_shared_memory")
#define IK_WARP_SIZE ik_current->block.wave_size

// `block.rs` has the twins of these two.
enum ik_request : unsigned { IK_END_WAVE, IK_BARRIER, IK_WAVE_BARRIER, IK_BALLOT, IK_PERMUTE, IK_WAVE_BALLOT };
struct ik_host_thread {
    struct { unsigned extent[3], position[3], grid[3], wave_size; } block;
    unsigned position[3];
    unsigned long long (*suspend)(const ik_host_thread*, ik_request, unsigned value, unsigned lane);
};
static const ik_host_thread* ik_current;

#define IK_HOST static inline

IK_HOST unsigned long long ik_suspend(ik_request request, unsigned value = 0, unsigned lane = 0) {
    const ik_host_thread* self = ik_current;
    unsigned long long answer = self->suspend(self, request, value, lane);
    ik_current = self;
    return answer;
}
IK_HOST void ik_assemble(const char* instruction) {
    if (__builtin_strcmp(instruction, "s_endpgm") != 0) __builtin_abort();
    ik_suspend(IK_END_WAVE);
}
#define __asm__
#define __volatile__ ik_assemble
#define __builtin_amdgcn_s_barrier() ik_suspend(IK_BARRIER)
#define __builtin_amdgcn_wave_barrier() ik_suspend(IK_WAVE_BARRIER)
// Real lanes come together again after a branch. Here only `lanes`, of `ik_ballot_lanes`, says where they must have.
#define __builtin_amdgcn_ballot_w64(condition) ik_suspend(lanes ? IK_BALLOT : IK_WAVE_BALLOT, condition)
#define __builtin_amdgcn_ballot_w32(condition) (unsigned)__builtin_amdgcn_ballot_w64(condition)
#define __builtin_amdgcn_ds_bpermute(address, word) (int)ik_suspend(IK_PERMUTE, word, (address) / 4)

#define IK_LIBRARY extern "C" inline __attribute__((visibility("hidden")))
IK_LIBRARY unsigned long __ockl_get_local_id(unsigned axis) { return ik_current->position[axis]; }
IK_LIBRARY unsigned long __ockl_get_local_size(unsigned axis) { return ik_current->block.extent[axis]; }
IK_LIBRARY unsigned long __ockl_get_group_id(unsigned axis) { return ik_current->block.position[axis]; }
IK_LIBRARY unsigned long __ockl_get_num_groups(unsigned axis) { return ik_current->block.grid[axis]; }

#define IK_MATHS(name, parameters, arguments) \
    IK_LIBRARY float __ocml_##name##_f32 parameters(float) { return __builtin_##name##f arguments; } \
    IK_LIBRARY double __ocml_##name##_f64 parameters(double) { return __builtin_##name arguments; }
#define IK_ONE(T) (T a)
#define IK_TWO(T) (T a, T b)
#define IK_THREE(T) (T a, T b, T c)
IK_MATHS(sqrt, IK_ONE, (a)) IK_MATHS(fabs, IK_ONE, (a)) IK_MATHS(floor, IK_ONE, (a)) IK_MATHS(ceil, IK_ONE, (a))
IK_MATHS(trunc, IK_ONE, (a)) IK_MATHS(round, IK_ONE, (a)) IK_MATHS(rint, IK_ONE, (a))
IK_MATHS(fmod, IK_TWO, (a, b)) IK_MATHS(fma, IK_THREE, (a, b, c))

template <class T> IK_HOST T ik_host_reverse(T x) {
    T reversed = 0;
    for (unsigned bit = 0; bit < 8 * sizeof(T); bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}
#define __builtin_bitreverse32 ik_host_reverse<unsigned>
#define __builtin_bitreverse64 ik_host_reverse<unsigned long long>

// One lane runs at a time, so scopes and fences mean nothing here.
#define __builtin_amdgcn_fence(order, scope) (void)0
#define __hip_atomic_load(p, order, scope) __atomic_load_n(p, order)
#define __hip_atomic_store(p, v, order, scope) __atomic_store_n(p, v, order)
#define __hip_atomic_exchange(p, v, order, scope) __atomic_exchange_n(p, v, order)
template <class T, class V> T fetch_add(T* p, V v) { return __atomic_fetch_add(p, v, __ATOMIC_RELAXED); }
template <class T> T add_float(T* p, T v) {
    T old = *p;
    *p = old + v;
    return old;
}
inline float fetch_add(float* p, float v) { return add_float(p, v); }
inline double fetch_add(double* p, double v) { return add_float(p, v); }
#define __hip_atomic_fetch_add(p, v, order, scope) fetch_add(p, v)
#define __hip_atomic_fetch_and(p, v, order, scope) __atomic_fetch_and(p, v, order)
#define __hip_atomic_fetch_or(p, v, order, scope) __atomic_fetch_or(p, v, order)
#define __hip_atomic_fetch_xor(p, v, order, scope) __atomic_fetch_xor(p, v, order)
#define __hip_atomic_fetch_min(p, v, order, scope) __atomic_exchange_n(p, v < *p ? v : *p, order)
#define __hip_atomic_fetch_max(p, v, order, scope) __atomic_exchange_n(p, v > *p ? v : *p, order)
#define __hip_atomic_compare_exchange_strong(p, current, v, order, otherwise, scope) \
    __atomic_compare_exchange_n(p, current, v, false, order, otherwise)

__attribute__((shared, aligned(64), visibility("hidden"))) unsigned char ik_sized_at_launch[64 << 10];
extern "C" unsigned char __start_ik_shared_memory[], __stop_ik_shared_memory[];
#define __builtin_amdgcn_is_shared(p) \
    ((unsigned long)(p) - (unsigned long)__start_ik_shared_memory < (unsigned long)__stop_ik_shared_memory - (unsigned long)__start_ik_shared_memory)

// `kernel.rs` has the twins of these two.
struct ik_host_parameter { unsigned long bytes; bool is_pointer; };
struct ik_host_kernel {
    const char* name;
    void (*run)(const ik_host_thread*, const unsigned char* parameters);
    const ik_host_parameter* parameters;
    unsigned long parameter_count;
    unsigned max_threads;
    unsigned char* shared_memory[2];
};

template <class T> constexpr bool ik_is_pointer = false;
template <class T> constexpr bool ik_is_pointer<T*> = true;
template <class T> IK_HOST T ik_take(const unsigned char*& next) {
    T value;
    __builtin_memcpy(&value, next, sizeof value);
    next += sizeof value;
    return value;
}
namespace {
template <auto kernel> struct ik_export;
template <class... P, void (*kernel)(P...)> struct ik_export<kernel> {
    static constexpr unsigned long count = sizeof...(P);
    static constexpr ik_host_parameter parameters[] = {{sizeof(P), ik_is_pointer<P>}...};
    ik_export(P... values) { kernel(values...); }
    static void run(const ik_host_thread* thread, const unsigned char* next) {
        ik_current = thread;
        // Braces evaluate their arguments in order.
        ik_export{ik_take<P>(next)...};
    }
};
}
#define IK_EXPORT(kernel) extern "C" const ik_host_kernel ik_description = { \
    #kernel, ik_export<kernel>::run, ik_export<kernel>::parameters, ik_export<kernel>::count, IK_MAX_THREADS, \
    {__start_ik_shared_memory, __stop_ik_shared_memory}};
