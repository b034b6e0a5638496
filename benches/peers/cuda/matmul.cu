struct __align__(32) Run { float at[8]; };

extern "C" __global__ void __launch_bounds__(256)
matmul(const Run* __restrict__ a, const Run* __restrict__ b, Run* __restrict__ output, unsigned side) {
    __shared__ Run left[16][16], right[16][16];
    unsigned t = threadIdx.x, runs = side / 8, row = blockIdx.y * 128, column = blockIdx.x * 16;
    unsigned x = t % 4 + t / 32 % 4 * 4, y = t / 4 % 8 + t / 128 * 8;
    Run sums[8] = {};
    for (unsigned step = 0; step < side / 16; step++) {
        Run of_a = a[(row + t % 128) * runs + 2 * step + t / 128], of_b = b[(16 * step + t / 16) * runs + column + t % 16];
        #pragma unroll
        for (int k = 0; k < 8; k++) left[t / 128 * 8 + k][t % 128 / 8].at[t % 8] = of_a.at[k];
        right[t / 16][t % 16] = of_b;
        __syncthreads();
        #pragma unroll
        for (int k = 0; k < 16; k++) {
            Run factors = left[k][y], run = right[k][x];
            for (int r = 0; r < 8; r++)
                for (int c = 0; c < 8; c++) sums[r].at[c] = fmaf(factors.at[r], run.at[c], sums[r].at[c]);
        }
        __syncthreads();
    }
    #pragma unroll
    for (int r = 0; r < 8; r++) output[(row + 8 * y + r) * runs + column + x] = sums[r];
}
