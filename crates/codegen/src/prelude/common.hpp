// IK_BLOCK_X, _Y and _Z are the block's shape, or 0 where it is only known at the launch.
IK_FUNCTION u32 ik_block_extent(u32 axis) {
    u32 known = axis == 0 ? IK_BLOCK_X : axis == 1 ? IK_BLOCK_Y : IK_BLOCK_Z;
    return known ? known : ik_hardware_extent(axis);
}
IK_FUNCTION u32 ik_thread_position(u32 axis) {
    u32 known = axis == 0 ? IK_BLOCK_X : axis == 1 ? IK_BLOCK_Y : IK_BLOCK_Z;
    u32 position = known == 1 ? 0 : ik_hardware_thread(axis);
    // A mask is known to every pass of the optimiser, and an assumption only to some.
    if (known && (known & (known - 1)) == 0) return position & (known - 1);
    IK_ASSUME(!known || position < known);
    return position;
}
IK_FUNCTION u32 ik_block_size() { return ik_block_extent(0) * ik_block_extent(1) * ik_block_extent(2); }
IK_FUNCTION u32 ik_thread_index() {
    return ik_thread_position(0) + ik_block_extent(0) * (ik_thread_position(1) + ik_block_extent(1) * ik_thread_position(2));
}
IK_FUNCTION u64 ik_block_index() {
    return ik_block_position(0) + ik_grid_extent(0) * (ik_block_position(1) + (u64)ik_grid_extent(1) * ik_block_position(2));
}
// A kernel that needs narrower warps than the hardware's has two in each of those.
IK_FUNCTION bool ik_warps_are_halves() { return IK_WARP_SIZE > IK_WIDEST_WARP; }
IK_FUNCTION u32 ik_warp_size() { return ik_warps_are_halves() ? IK_WIDEST_WARP : IK_WARP_SIZE; }
IK_FUNCTION u32 ik_first_lane() { return ik_warps_are_halves() ? ik_thread_index() & IK_WIDEST_WARP : 0; }

// For a kernel that may start before the one before it has finished, this comes before any access to memory.
#ifndef IK_AWAIT_EARLIER_KERNEL
#define IK_AWAIT_EARLIER_KERNEL() (void)0
#endif

// Whether the report of a failure itself ends the thread.
#ifndef IK_EXITS_IN_REPORT
#define IK_EXITS_IN_REPORT false
#endif

// For compilers that delete the calls of a function that never returns, this starts each one that is not inlined.
#ifndef IK_SEEM_TO_RETURN
#define IK_SEEM_TO_RETURN(...) (void)0
#define IK_KEEPS_LAST_CALLS true
#endif

// Only the first thread to fail on a stream is reported.
template <class... Values> IK_OUTLINED void ik_report_failure(ik_context context, u32 site, Values... values) {
    if (sizeof...(values) > 0 || !IK_KEEPS_LAST_CALLS) IK_SEEM_TO_RETURN();
    if (ik_atomic_swap(&context.status->failed, 1u) == 0) {
        volatile ik_report* report = context.status->report;
        report->site = site;
        report->launch = context.launch;
        report->series = context.status->series;
        report->block = ik_block_index();
        report->thread = ik_thread_index();
        u32 count = 0;
        ((report->values[count++] = values), ...);
        ik_fence_for_host();
        report->ready = 1;
    }
    if (IK_EXITS_IN_REPORT) ik_exit();
}
template <class... Values> IK_FUNCTION void ik_fail(ik_context context, u32 site, Values... values) {
    ik_report_failure(context, site, values...);
    ik_exit();
}

// A loop that may be waiting for a failed thread looks at the status now and then.
IK_FUNCTION void ik_poll(ik_context context, u32 pass) {
    if (pass % 1024 == 1023 && ik_atomic_load(&context.status->failed)) ik_exit();
}

// A thread that is missing has failed, which is then already reported, or has returned too early.
IK_FUNCTION void ik_barrier(ik_context context, u32 site) {
    if (!ik_all_arrive()) {
        ik_report_failure(context, site);
        if (!IK_EXITS_IN_REPORT) ik_exit();
    }
}
IK_FUNCTION u32 ik_barrier_count(ik_context context, u32 site, bool condition) {
    ik_barrier(context, site);
    return ik_count_votes(condition);
}

// A bit for each thread of this warp; a block's last warp may be short.
IK_FUNCTION u64 ik_lanes() {
    u32 full = ik_warp_size();
    u32 left = ik_block_size() - ik_thread_index() / full * full;
    u32 lanes = ik_block_size() % full == 0 || left > full ? full : left;
    return ~0ull >> (64 - lanes) << ik_first_lane();
}
IK_FUNCTION void ik_warp_sync() { ik_sync_lanes(ik_lanes()); }
IK_FUNCTION u64 ik_warp_ballot(bool condition) {
    u64 votes = ik_ballot_lanes(ik_lanes(), condition);
    return ik_warps_are_halves() ? (votes & ik_lanes()) >> ik_first_lane() : votes;
}
template <class T> IK_FUNCTION T ik_warp_shuffle(T value, u32 lane) {
    u32 words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
    for (u32& word : words) word = ik_shuffle_lanes(ik_lanes(), word, ik_first_lane() + lane);
    memcpy(&value, words, sizeof(T));
    return value;
}
template <class T> IK_FUNCTION ik_slice<T> ik_warp_scratch() {
    IK_SHARED T cells[IK_MAX_WARPS];
    return {cells, (ik_block_size() + ik_warp_size() - 1) / ik_warp_size()};
}

// Rust's `as` from a float to an integer. A dialect may overload it where its hardware does the same.
template <class T, class Float> IK_FUNCTION void ik_saturate(T& to, Float x) {
    const bool is_signed = (T)-1 < 0;
    const T max = (T)(~0ull >> (64 - 8 * sizeof(T) + is_signed)), min = is_signed ? -max - 1 : 0;
    to = x != x ? 0 : x <= (Float)min ? min : x >= (Float)max ? max : (T)x;
}

#define IK_FLOAT(name, function) \
    IK_FUNCTION f32 name(f32 x) { return IK_F32(function)(x); } \
    IK_FUNCTION f64 name(f64 x) { return IK_F64(function)(x); }
IK_FLOAT(ik_abs, fabs) IK_FLOAT(ik_floor, floor) IK_FLOAT(ik_ceil, ceil)
IK_FLOAT(ik_trunc, trunc) IK_FLOAT(ik_round, round) IK_FLOAT(ik_round_ties_even, rint)
IK_FUNCTION f64 ik_sqrt(f64 x) { return IK_F64(sqrt)(x); }
#ifndef IK_HAS_OWN_ROOT_AND_RECIPROCAL
IK_FUNCTION f32 ik_sqrt(f32 x) { return IK_F32(sqrt)(x); }
IK_FUNCTION f32 ik_reciprocal(f32 x) { return 1.0f / x; }
#endif
IK_FUNCTION f32 ik_mul_add(f32 a, f32 b, f32 c) { return IK_F32(fma)(a, b, c); }
IK_FUNCTION f64 ik_mul_add(f64 a, f64 b, f64 c) { return IK_F64(fma)(a, b, c); }
IK_FUNCTION f32 ik_remainder(f32 a, f32 b) { return IK_F32(fmod)(a, b); }
IK_FUNCTION f64 ik_remainder(f64 a, f64 b) { return IK_F64(fmod)(a, b); }

// Applied to a 32-bit result that is about to be cut to 16 bits, or that may be part of an absolute value.
#ifndef IK_AS_WRITTEN
#define IK_AS_WRITTEN(x) (x)
#endif

// Each may leave a conversion of 16-bit floats with the hardware's result, before the portable body.
#ifndef IK_RETURN_ToF16
#define IK_RETURN_ToF16(x)
#define IK_RETURN_FromF16(x)
#endif
#ifndef IK_RETURN_ToBf16
#define IK_RETURN_ToBf16(x)
#endif

// Applied to the left side of an ordering of floats or of narrow integers, and to an `i32` whose sign is asked for.
#ifndef IK_COMPARED
#define IK_COMPARED(x) x
#endif

// Under fast maths, this starts each portable function that the dialect may have a form of its own for.
#ifndef IK_RETURN_NATIVE
#define IK_RETURN_NATIVE(...)
#endif

// Where values without bits live. Nothing is ever read from there or written there.
#define IK_NOWHERE 256

template <class Array, class Item> IK_OUTLINED void ik_fill(Array& array, const Item& item) {
    for (auto& element : array.at) element = item;
}
