// CUB's reduction, scan and sort, as a library that the benchmark loads.

#include <cstdio>
#include <memory>
#include <string>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

// The twin of `RawProblem` in interface.rs.
struct RawProblem {
    const char* name;
    const void* inputs[2];
    size_t input_bytes[2], output_bytes, size, blocks[2], threads, device;
};

static bool good(cudaError_t status) {
    if (status != cudaSuccess) std::fprintf(stderr, "CUB: %s\n", cudaGetErrorString(status));
    return status == cudaSuccess;
}

struct Peer {
    std::string name;
    int size = 0;
    unsigned *inputs[2] = {}, *output = nullptr;
    void* scratch = nullptr;
    size_t output_bytes = 0, scratch_bytes = 0;

    // Without scratch memory, this only finds how much is needed.
    cudaError_t queue() {
        if (name == "reduce") return cub::DeviceReduce::Sum(scratch, scratch_bytes, inputs[0], output, size);
        if (name == "scan") return cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, inputs[0], output, size);
        if (name != "sort") return cudaErrorInvalidValue;
        return cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, inputs[0], output, inputs[1], output + size, size);
    }

    ~Peer() {
        for (void* memory : {(void*)inputs[0], (void*)inputs[1], (void*)output, scratch}) cudaFree(memory);
    }
};

extern "C" Peer* peer_open(const RawProblem* problem) {
    auto peer = std::make_unique<Peer>();
    peer->name = problem->name;
    peer->size = (int)problem->size;
    peer->output_bytes = problem->output_bytes;
    bool is_ready = good(cudaSetDevice((int)problem->device));
    for (int k = 0; k < 2 && problem->input_bytes[k] > 0; k++) {
        is_ready = is_ready && good(cudaMalloc(&peer->inputs[k], problem->input_bytes[k]))
            && good(cudaMemcpy(peer->inputs[k], problem->inputs[k], problem->input_bytes[k], cudaMemcpyHostToDevice));
    }
    is_ready = is_ready && good(cudaMalloc(&peer->output, peer->output_bytes))
        && good(cudaMemset(peer->output, 0, peer->output_bytes)) && good(peer->queue())
        && good(cudaMalloc(&peer->scratch, peer->scratch_bytes));
    return is_ready ? peer.release() : nullptr;
}

extern "C" bool peer_run(Peer* peer, size_t times) {
    for (size_t k = 0; k < times; k++) {
        if (!good(peer->queue())) return false;
    }
    return good(cudaStreamSynchronize(nullptr));
}

extern "C" bool peer_read(Peer* peer, void* to) {
    return good(cudaMemcpy(to, peer->output, peer->output_bytes, cudaMemcpyDeviceToHost));
}

extern "C" void peer_close(Peer* peer) { delete peer; }
