typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef float f32;
typedef double f64;

template <class T> struct ik_slice { T* start; u64 len; };
template <class T, u64 N> struct ik_array { T at[N]; };
// NVRTC copies a struct in words as wide as its alignment, and takes a word that starts in one field of an array's element
// to hold no other field. So a copy misses what was stored at a variable index. It does not look at the fields in a union.
template <class T, u64 N> union ik_compound_array { T at[N]; };
struct ik_empty {};

// The host reads these two; `failure.rs` of `isokern-gpu` has their twins.
struct ik_report { u32 ready; u32 site; u64 launch; u64 series; u64 block; u64 thread; u64 values[8]; };
struct ik_status { u32 failed; u32 series; ik_report* report; u64* prints; };

struct ik_context { ik_status* status; u64 launch; };

// No warp has fewer than 32 lanes.
#define IK_MAX_WARPS ((IK_MAX_THREADS + 31) / 32)
