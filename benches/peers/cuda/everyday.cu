// The examples as a CUDA programmer writes them: no checks, 32-bit indices, CUDA's maths and float atomics.
#define KERNEL extern "C" __global__ void __launch_bounds__(256)

static __device__ unsigned item() { return blockIdx.x * 256 + threadIdx.x; }

template <class T, class Op> static __device__ T over_block(T value, Op op) {
    __shared__ T warps[8];
    for (int step = 16; step > 0; step /= 2) value = op(value, __shfl_xor_sync(~0u, value, step));
    __syncthreads();
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
    __syncthreads();
    value = warps[0];
    for (int warp = 1; warp < 8; warp++) value = op(value, warps[warp]);
    return value;
}

struct Plus {
    template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};

struct Greater {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

KERNEL heat(const float* __restrict__ old, float* __restrict__ next, unsigned rows, unsigned columns, float rate) {
    unsigned y = blockIdx.x + 1, z = blockIdx.y + 1, plane = rows * columns;
    for (unsigned x = threadIdx.x; x < columns - 1; x += 256) {
        if (x == 0) continue;
        unsigned at = z * plane + y * columns + x;
        float around = (old[at - 1] + old[at + 1]) + (old[at - columns] + old[at + columns]) + (old[at - plane] + old[at + plane]);
        next[at] = old[at] + rate * (around - 6.0f * old[at]);
    }
}

struct Philox {
    unsigned seed, sequence, block, left;
    uint4 words;

    __device__ float uniform() {
        if (left == 0) {
            words = make_uint4(block++, 0, sequence, 0);
            for (unsigned round = 0; round < 10; round++) {
                unsigned first = seed + round * 0x9e3779b9u, second = round * 0xbb67ae85u;
                words = make_uint4(__umulhi(0xcd9e8d57u, words.z) ^ words.y ^ first, 0xcd9e8d57u * words.z,
                                   __umulhi(0xd2511f53u, words.x) ^ words.w ^ second, 0xd2511f53u * words.x);
            }
            left = 4;
        }
        unsigned word = words.x;
        words = make_uint4(words.y, words.z, words.w, 0);
        left--;
        return (word >> 8) * 0x1p-24f;
    }
};

KERNEL photons(float* dose, unsigned seed, unsigned cells, float width, float absorbed, float spent) {
    Philox random = {seed, item(), 0, 0};
    float position[3] = {}, heading[3] = {0, 0, 1};
    for (float energy = 1; energy > 0;) {
        float path = -logf(1 - random.uniform());
        unsigned cell = 0;
        for (int axis = 2; axis >= 0; axis--) {
            position[axis] += path * heading[axis];
            cell = cell * cells + min(__float2uint_rz(position[axis] / width + 0.5f * cells), cells - 1);
        }
        float left = energy < spent ? energy : absorbed * energy;
        atomicAdd(dose + cell, left);
        energy -= left;
        float z = 2 * random.uniform() - 1, across = sqrtf(1 - z * z), sine, cosine;
        sincosf(6.2831855f * random.uniform(), &sine, &cosine);
        heading[0] = across * cosine, heading[1] = across * sine, heading[2] = z;
    }
}

KERNEL multiply(const unsigned* __restrict__ starts, const unsigned* __restrict__ columns, const double* __restrict__ values,
                const double* __restrict__ x, double* __restrict__ product) {
    double sum = 0;
    for (unsigned at = starts[item()]; at < starts[item() + 1]; at++) sum += values[at] * x[columns[at]];
    product[item()] = sum;
}

// y = a x + b y
KERNEL combine(double a, const double* __restrict__ x, double b, double* __restrict__ y) {
    y[item()] = a * x[item()] + b * y[item()];
}

KERNEL dot(const double* __restrict__ x, const double* __restrict__ y, double* total, unsigned len) {
    double sum = 0;
    for (unsigned at = item(); at < len; at += 256 * gridDim.x) sum += x[at] * y[at];
    sum = over_block(sum, Plus());
    if (threadIdx.x == 0) atomicAdd(total, sum);
}

constexpr unsigned ROOM = 48;

static __device__ unsigned cell_near(float3 atom, float scale, unsigned cells, unsigned step) {
    unsigned x = ((unsigned)(atom.x * scale) + cells - 1 + step / 9) % cells;
    unsigned y = ((unsigned)(atom.y * scale) + cells - 1 + step / 3 % 3) % cells;
    return (x * cells + y) * cells + ((unsigned)(atom.z * scale) + cells - 1 + step % 3) % cells;
}

KERNEL fill_cells(const float3* __restrict__ atoms, unsigned* counts, unsigned* members, float width, unsigned cells) {
    unsigned cell = cell_near(atoms[item()], cells / width, cells, 13);
    members[cell * ROOM + atomicAdd(counts + cell, 1)] = item();
}

KERNEL attract(const float3* __restrict__ atoms, const unsigned* __restrict__ counts, const unsigned* __restrict__ members,
               float width, unsigned cells, float3* __restrict__ forces, float* __restrict__ energies, float cutoff) {
    float3 own = atoms[item()], force = {};
    float energy = 0;
    for (unsigned step = 0; step < 27; step++) {
        unsigned cell = cell_near(own, cells / width, cells, step);
        for (unsigned at = 0; at < counts[cell]; at++) {
            unsigned other = members[cell * ROOM + at];
            float x = own.x - atoms[other].x, y = own.y - atoms[other].y, z = own.z - atoms[other].z;
            x -= roundf(x / width) * width, y -= roundf(y / width) * width, z -= roundf(z / width) * width;
            float square = x * x + y * y + z * z;
            if (other == item() || square >= cutoff * cutoff) continue;
            float inverse = 1 / square, sixth = inverse * inverse * inverse, size = 48 * sixth * (sixth - 0.5f) / square;
            force.x += x * size, force.y += y * size, force.z += z * size;
            energy += 2 * sixth * (sixth - 1);
        }
    }
    forces[item()] = force;
    energies[item()] = energy;
}

typedef unsigned short bf16;

static __device__ float widen(bf16 bits) { return __uint_as_float(bits << 16); }

static __device__ bf16 narrow(float value) {
    bf16 bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

#define EACH_COLUMN for (unsigned at = blockIdx.x * columns + threadIdx.x; at < (blockIdx.x + 1) * columns; at += 256)

KERNEL layer_norm(const bf16* __restrict__ input, bf16* __restrict__ output, unsigned columns, float epsilon) {
    float sum = 0, squares = 0;
    EACH_COLUMN sum += widen(input[at]);
    float mean = over_block(sum, Plus()) / columns;
    EACH_COLUMN squares += (widen(input[at]) - mean) * (widen(input[at]) - mean);
    float scale = 1 / sqrtf(over_block(squares, Plus()) / columns + epsilon);
    EACH_COLUMN output[at] = narrow((widen(input[at]) - mean) * scale);
}

KERNEL softmax(const bf16* __restrict__ input, bf16* __restrict__ output, unsigned columns) {
    float peak = -3.4e38f, sum = 0;
    EACH_COLUMN peak = fmaxf(peak, widen(input[at]));
    peak = over_block(peak, Greater());
    EACH_COLUMN sum += expf(widen(input[at]) - peak);
    float scale = 1 / over_block(sum, Plus());
    EACH_COLUMN output[at] = narrow(expf(widen(input[at]) - peak) * scale);
}

KERNEL tally(const unsigned* __restrict__ bins, const float* __restrict__ values, float* sums) {
    atomicAdd(sums + bins[item()], values[item()]);
}
