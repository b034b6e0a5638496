"""A user's kernels among other libraries' work on a GPU."""

import pathlib
import time

import my_kernels
import numpy as np
import pytest
from my_kernels import axpy, norms

# A second or two of a GPU's clock.
LONG = 3_000_000_000


def test_a_kernel_keeps_its_place_on_a_side_stream(gpu):
    with gpu.cuda.stream(gpu.cuda.Stream()):
        x, y, wrong = (gpu.zeros(1 << 18, device="cuda") for _ in range(3))
        for step in range(10_000):
            x.fill_(step)
            axpy(1, x, y)
            wrong += y.remainder_(1000) != step * (step + 1) // 2 % 1000
        assert not wrong.any()


def test_a_call_does_not_wait_and_its_arrays_live_until_it_is_done(gpu):
    side = gpu.cuda.Stream()
    x, y = gpu.ones(1 << 20, device="cuda"), gpu.zeros(1 << 20, device="cuda")
    gpu.cuda.synchronize()
    with gpu.cuda.stream(side):
        axpy(0, x, y)
        my_kernels.synchronize()
        gpu.cuda._sleep(LONG)
        axpy(2, x, y)
    held = gpu.cuda.memory_allocated()
    del x
    assert not side.query() and gpu.cuda.memory_allocated() == held
    side.synchronize()
    time.sleep(0.5)
    assert gpu.cuda.memory_allocated() == held - (4 << 20) and (y == 2).all()


def test_a_loop_that_is_ahead_of_the_gpu_does_not_hoard_its_temporaries(gpu):
    y = gpu.zeros(1 << 26, device="cuda")
    gpu.cuda.reset_peak_memory_stats()
    gpu.cuda._sleep(LONG // 10)
    for _ in range(200):
        axpy(1, gpu.ones_like(y), y)
    assert (y == 200).all() and gpu.cuda.max_memory_allocated() < 4 << 30


def test_memory_is_flat_over_a_million_calls(gpu):
    def used():
        my_kernels.synchronize()
        return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * 4096, gpu.cuda.mem_get_info()[0]

    x, y = gpu.ones(64, device="cuda"), gpu.zeros(64, device="cuda")
    for calls in 10_000, 1_000_000:
        host_before, free_before = used()
        for _ in range(calls):
            axpy(1, x, y)
    host, free = used()
    assert abs(host - host_before) <= 4 << 20, "this process's memory on the host changed"
    assert abs(free - free_before) <= 4 << 20, "the card's free memory changed; other processes count too"
    assert (y == 1_010_000).all()


def test_cupys_streams_may_come_and_go(cupy):
    for step in range(100):
        with cupy.cuda.Stream(non_blocking=True):
            y = cupy.ones(1000, "float32")
            axpy(step, cupy.ones(1000, "float32"), y)
            assert (y == step + 1).all()
        my_kernels.synchronize()


def test_libraries_may_be_mixed(gpu, cupy, jax):
    y = gpu.zeros(1 << 22, device="cuda")
    axpy(2, jax.numpy.ones(len(y), "float32"), y)
    with cupy.cuda.Stream(non_blocking=True):
        z = cupy.ones(len(y), "float32")
        axpy(3, y, z)
        assert (z == 7).all()


def test_arrays_on_two_devices_are_refused(gpu):
    with pytest.raises(ValueError, match="`x`: it is on cpu, but `y` is on cuda:0"):
        axpy(1, np.ones(2, "float32"), gpu.ones(2, device="cuda"))


def test_a_failure_is_raised_once_by_the_next_call(gpu):
    x, y = gpu.ones(6, device="cuda"), gpu.zeros(6, device="cuda")
    norms(x.view(2, 3), gpu.zeros(3, device="cuda"))
    gpu.cuda.synchronize()
    with pytest.raises(my_kernels.KernelError, match=r"kernel norms failed.*\s+at \S*lib.rs:\d+"):
        axpy(1, x, y)
    axpy(1, x, y)
    my_kernels.synchronize()
    assert (y == 1).all()


def test_the_derivative_has_the_cpus_bits(gpu):
    from my_kernels.autograd import Mish

    inputs = [gpu.linspace(-30, 30, 1000).to(device).requires_grad_() for device in ("cpu", "cuda")]
    for x in inputs:
        Mish.apply(x).sum().backward()
    assert gpu.equal(inputs[0].grad, inputs[1].grad.cpu())
