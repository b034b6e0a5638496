extern "C" __global__ void __launch_bounds__(256)
nbody(const float4* __restrict__ bodies, const void*, float* __restrict__ output, unsigned size) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i >= size) return;
    float4 own = bodies[i], sum = {};
    #pragma unroll 4
    for (unsigned j = 0; j < size; j++) {
        float4 other = bodies[j];
        float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        float square = fmaf(x, x, fmaf(y, y, fmaf(z, z, 0.001f))), pull = other.w / (square * sqrtf(square));
        sum = make_float4(fmaf(x, pull, sum.x), fmaf(y, pull, sum.y), fmaf(z, pull, sum.z), 0);
    }
    output[i] = sum.x;
    output[size + i] = sum.y;
    output[2 * size + i] = sum.z;
}
