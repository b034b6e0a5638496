"""A user's kernels, as the template has them, on the CPU."""

import array
import ctypes
import inspect
import multiprocessing
import pathlib
import threading
import time
import types

import my_kernels
import numpy as np
import pytest
from my_kernels import axpy, blur, norms, rain


def floats(*shape):
    return np.random.default_rng(1).random(shape, "float32")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_arrays_choose_the_form_and_are_written_in_place(dtype):
    x, y = floats(4, 250).astype(dtype), np.ones(1001, dtype)
    axpy(2, y=y[1:], x=x)
    assert y[0] == 1 and np.array_equal(y[1:], 1 + 2 * x.ravel())


def test_any_buffer_or_dlpack_is_an_array():
    class OnlyDlpack:
        def __init__(self, inner):
            self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__

    y = np.zeros(2, "float32")
    axpy(1, array.array("f", [1, 2]), OnlyDlpack(y))
    axpy(1, memoryview(y.tobytes()).cast("f"), y)
    assert y.tolist() == [2, 4]
    y.flags.writeable = False
    with pytest.raises(ValueError, match="`y`.*read-only"):
        axpy(1, floats(2), OnlyDlpack(y))


def test_an_array_may_have_no_axes_or_no_strides():
    y = np.array(1.0)
    assert axpy(2, (ctypes.c_double * 1)(3), y) is None and y == 7


def test_shapes_keep_their_strides():
    whole, out = floats(12, 20), np.zeros((9, 7), "float32")
    for image in whole[::2, 3:12].T, np.broadcast_to(whole[0, :6], (9, 6)):
        blur(image, out[:, 1:])
        expected = (image[:-2, 1:-1] + image[2:, 1:-1] + image[1:-1, :-2] + image[1:-1, 2:]) / 4
        assert np.array_equal(out[1:-1, 2:-1], expected) and not out[:, :2].any()


def test_an_element_may_be_a_row_and_arrays_may_be_empty():
    lengths = np.zeros(2, "float32")
    norms(np.array([[3, 4, 0], [1, 2, 2]], "float32"), lengths, grid_items=1)
    norms(floats(0, 3), floats(0))
    blur(floats(0, 5), floats(0, 5))
    assert lengths.tolist() == [5, 3]


def test_a_struct_is_a_dict_or_an_object_and_tallies_start_from_zero():
    first, second = floats(10), floats(10)
    rain({"drops": 10_000, "seed": 2**63}, first)
    rain(types.SimpleNamespace(drops=np.int16(10_000), seed=2**63), second)
    assert np.array_equal(first, second) and abs(first.sum() - 10_000) < 500


def frozen(x):
    x.flags.writeable = False
    return x


SAME = floats(8)
REFUSED = [
    (TypeError, "`x`: it must hold float32 or float64, not int64", axpy, (1, np.arange(8), floats(8))),
    (TypeError, "`y`: it must hold float32, not float64", axpy, (1, floats(8), np.zeros(8))),
    (TypeError, "`x`.*byte order", axpy, (1, floats(8).astype(">f4"), floats(8))),
    (TypeError, "`x`.*other than numbers", axpy, (1, np.array([None]), floats(1))),
    (TypeError, "`x`: it must be an array, not `list`", axpy, (1, [1.0], floats(1))),
    (TypeError, "`x`.*mask", axpy, (1, np.ma.array(floats(8)), floats(8))),
    (TypeError, "`a`", axpy, ("1", floats(8), floats(8))),
    (TypeError, "lacks the argument `y`", axpy, (1, floats(8))),
    (TypeError, "takes 3 arguments", axpy, (1, floats(8), floats(8), 4)),
    (ValueError, "`y`: it is read-only", axpy, (1, floats(8), frozen(floats(8)))),
    (ValueError, "`y`: its memory overlaps that of `x`", axpy, (1, SAME[:5], SAME[3:])),
    (ValueError, "`x`: it must be contiguous", axpy, (1, floats(16)[::2], floats(8))),
    (ValueError, "`x`: it must be contiguous", axpy, (1, floats(2, 4).T, floats(8))),
    (ValueError, "`x`: its axis 0 is reversed", axpy, (1, floats(8)[::-1], floats(8))),
    (ValueError, "`x`.*not aligned", axpy, (1, np.zeros(33, "u1")[1:].view("f4"), floats(8))),
    (ValueError, r"`image`: it must be 2-dimensional, but has the shape \[8\]", blur, (floats(8), floats(2, 4))),
    (ValueError, "`out`.*may overlap", blur, (floats(3, 3), np.lib.stride_tricks.as_strided(SAME, (3, 3), (4, 4)))),
    (ValueError, "`points`: its last axis must have the length 3", norms, (floats(3, 2), floats(3))),
    (ValueError, "`points`.*side by side", norms, (floats(3, 3).T, floats(3))),
    (ValueError, "`shower`: its `drops`: it must be from 0", rain, ({"drops": -1, "seed": 0}, floats(1))),
    (TypeError, "`shower`: it has no `seed`", rain, ({"drops": 1, "sead": 0}, floats(1))),
]


@pytest.mark.parametrize(("error", "message", "function", "arguments"), REFUSED)
def test_a_wrong_argument_is_named(error, message, function, arguments):
    with pytest.raises(error, match=message):
        function(*arguments)


def test_a_failure_has_its_rust_line_and_the_next_call_works():
    with pytest.raises(my_kernels.KernelError, match=r"len is 2 but the index is \d+\s+at \S*lib.rs:\d+"):
        norms(floats(2, 3), floats(5))
    y = np.zeros(1, "float32")
    axpy(3, np.ones(1, "float32"), y)
    assert y[0] == 3


def test_functions_have_signatures_docstrings_and_stubs():
    assert str(inspect.signature(axpy)) == "(a, x, y, *, grid_items=None)"
    assert axpy.__doc__.startswith("Adds `a * x` to `y`.") and "contiguous float64 array, written" in axpy.__doc__
    stub = pathlib.Path(my_kernels.__file__).with_name("_native.pyi").read_text()
    assert "def axpy(a: float, x: _Array, y: _Array, *, grid_items: int | None = None) -> None:" in stub


def test_other_threads_run_during_a_call():
    buckets, turns = floats(1), 0
    call = threading.Thread(target=rain, args=({"drops": 3_000_000, "seed": 0}, buckets))
    call.start()
    while call.is_alive():
        turns += 1
        time.sleep(0.0001)
    assert turns > 3 and buckets[0] > 2e6


def doubled(x):
    y = np.zeros(3, "float32")
    axpy(2, x, y)
    return y.tolist()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_has_its_own_device_and_its_failures_come_back():
    assert doubled(np.ones(3, "float32")) == [2, 2, 2]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(doubled, [np.ones(3, "float32")]).get(60) == [2, 2, 2]
        with pytest.raises(my_kernels.KernelError, match="differ in length"):
            pool.apply_async(doubled, [floats(2)]).get(60)


def test_the_derivative_is_that_of_pytorchs_own_mish(torch):
    from my_kernels.autograd import Mish

    x = torch.linspace(-30, 30, 40, dtype=torch.float64).reshape(8, 5).T.requires_grad_()
    assert torch.allclose(Mish.apply(x), torch.nn.functional.mish(x))
    assert torch.autograd.gradcheck(Mish.apply, x)


def test_a_gradient_that_needs_overwritten_values_is_an_error(torch):
    weights, factors = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (weights * factors).sum()
    axpy(1, torch.ones(3), factors)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        y = torch.ones(3)
        axpy(1, factors, y)
    assert y.tolist() == [3, 3, 3]


def test_tensors_that_a_kernel_would_misread_are_refused(torch):
    y = torch.zeros(2)
    for x, message in [
        (torch.ones(2, requires_grad=True), "requires a gradient"),
        (torch.ones(1, dtype=torch.complex64).conj().imag, "other sign"),
        (torch.ones(2).to_sparse(), ""),
        (torch.ones(2, device="meta"), ""),
    ]:
        with pytest.raises((TypeError, ValueError), match=f"`x`.*{message}"):
            axpy(1, x, y)


def test_jax_is_read_but_not_written(jax):
    with jax.default_device(jax.devices("cpu")[0]):
        x, y = jax.numpy.ones(3, "float32"), np.zeros(3, "float32")
    axpy(2, x, y)
    assert y.tolist() == [2, 2, 2]
    with pytest.raises(ValueError, match="`y`: it is read-only"):
        axpy(2, y, x)
