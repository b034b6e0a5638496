extern "C" __global__ void __launch_bounds__(256)
histogram(const uint4* __restrict__ items, const void*, unsigned* __restrict__ output, unsigned size) {
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = blockIdx.x * 256 + threadIdx.x; i < size; i += gridDim.x * 256) {
        uint4 four = items[i];
        atomicAdd(&counts[four.x >> 24], 1);
        atomicAdd(&counts[four.y >> 24], 1);
        atomicAdd(&counts[four.z >> 24], 1);
        atomicAdd(&counts[four.w >> 24], 1);
    }
    __syncthreads();
    atomicAdd(&output[threadIdx.x], counts[threadIdx.x]);
}
