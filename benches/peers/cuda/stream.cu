// Each thread moves two doubles at once. `size` counts such pairs.
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(256) \
    name(const double2* __restrict__ a, const double2* __restrict__ b, double2* __restrict__ output, unsigned size)
#define EACH(name, first, second) KERNEL(name) { \
    unsigned i = blockIdx.x * 256 + threadIdx.x; \
    if (i >= size) return; \
    double2 p = a[i], q = b[i]; \
    output[i] = make_double2(first, second); \
}

EACH(copy, p.x, p.y)
EACH(mul, 0.4 * p.x, 0.4 * p.y)
EACH(add, p.x + q.x, p.y + q.y)
EACH(triad, p.x + 0.4 * q.x, p.y + 0.4 * q.y)

KERNEL(dot) {
    __shared__ double warps[8];
    double even = 0, odd = 0;
    for (unsigned i = blockIdx.x * 256 + threadIdx.x; i < size; i += gridDim.x * 256) {
        double2 p = a[i], q = b[i];
        even += p.x * q.x;
        odd += p.y * q.y;
    }
    double sum = even + odd;
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int warp = 1; warp < 8; warp++) sum += warps[warp];
    ((double*)output)[blockIdx.x] = sum;
}
