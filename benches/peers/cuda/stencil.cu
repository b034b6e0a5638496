// In quads.
constexpr unsigned ROW = 512 / 4, PLANE = 512 * ROW;

static __device__ float point(float centre, float west, float east, float south, float north, float below, float above) {
    return fmaf(west + east + (south + north) + (below + above), 0.125f, 0.25f * centre);
}

extern "C" __global__ void __launch_bounds__(256)
stencil(const float4* __restrict__ field, const void*, float4* __restrict__ output, unsigned size) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i >= size) return;
    const float4* at = field + i + PLANE;
    float4 c = *at, s = *(at - ROW), n = at[ROW], b = *(at - PLANE), a = at[PLANE];
    output[i] = make_float4(
        point(c.x, at[-1].w, c.y, s.x, n.x, b.x, a.x), point(c.y, c.x, c.z, s.y, n.y, b.y, a.y),
        point(c.z, c.y, c.w, s.z, n.z, b.z, a.z), point(c.w, c.z, at[1].x, s.w, n.w, b.w, a.w));
}
