"""The package isokern, in each library and on each device, against NumPy."""

import math
import subprocess
import sys

import numpy as np
import pytest

import isokern

NUMBERS = ["float32", "float64", "int32", "int64"]


def numbers(count, dtype):
    random = np.random.default_rng(count)
    return (random.normal(size=count) * 10 ** random.uniform(0, 8, count)).astype(dtype)


@pytest.mark.parametrize("dtype", NUMBERS)
@pytest.mark.parametrize("count", [0, 1, 20_001])
def test_sums_and_scans_have_the_bits_that_they_have_from_numpy(there_and_back, dtype, count):
    there, back = there_and_back
    x = numbers(count, dtype)
    assert back(isokern.sum(there(x))) == isokern.sum(x)
    assert np.array_equal(back(isokern.scan(there(x))), isokern.scan(x))
    sums, slack = np.cumsum(x, dtype="int64" if "int" in dtype else "float64"), 0 if "int" in dtype else 1e5
    assert np.allclose(isokern.scan(x), sums, 0, slack) and np.allclose(isokern.sum(x), sums[-1:].sum(), 0, slack)
    assert np.allclose(back(isokern.scan(there(x), exclusive=True)), np.append(0, sums)[:-1], 0, slack)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_sorts_are_stable_and_leave_their_input(there_and_back, dtype):
    there, back = there_and_back
    x = numbers(3000, dtype).repeat(2)
    given = there(x)
    assert np.array_equal(back(isokern.sort(given[::3])), np.sort(x[::3]))
    assert np.array_equal(back(isokern.argsort(given)), np.argsort(x, kind="stable"))
    assert np.array_equal(back(given), x)


def test_histograms_are_numpys(there_and_back):
    there, back = there_and_back
    x = np.concatenate([np.linspace(-1, 2, 301), np.linspace(0.1, 1.3, 13), [np.nan, np.inf]])
    assert np.array_equal(back(isokern.histogram(there(x), 12, (0.1, 1.3))), np.histogram(x, 12, (0.1, 1.3))[0])
    assert back(isokern.histogram(there(np.array([2, -1, 0, 2, 3])), 3)).tolist() == [1, 0, 2]


@pytest.mark.parametrize(("bins", "limits"), [(10, (0, 1)), (1, (0, 0.1)), (7, (-0.7, 0.7)), (900, (0.1, 1))])
def test_edges_are_rounded_as_the_elements_are(there_and_back, bins, limits):
    there, back = there_and_back
    x = np.linspace(-1, 1, 2001).astype("float32")
    assert np.array_equal(back(isokern.histogram(there(x), bins, limits)), np.histogram(x, bins, limits)[0])


@pytest.mark.parametrize("dtype", ["int32", "uint32"])
def test_large_integers_keep_their_bins_without_doubles_in_jax(jax, dtype):
    jax.config.update("jax_enable_x64", False)
    low = np.iinfo(dtype).max - 100
    x = jax.numpy.array(np.arange(low, low + 60, dtype=dtype))
    assert isokern.histogram(x, 6, (low, low + 60)).tolist() == [10] * 6
    with pytest.raises(TypeError, match="inside `jax.jit`"):
        jax.jit(isokern.sum)(x)


def test_subnormals_are_kept_whatever_mode_the_first_caller_had(torch):
    program = """
import isokern, numpy, torch
torch.set_flush_denormal(True)
isokern.sum([1.0])
torch.set_flush_denormal(False)
assert isokern.sum(numpy.full(1024, 2.0**-140, "float32")) == 2.0**-130
"""
    subprocess.run([sys.executable, "-P", "-c", program], check=True)


@pytest.mark.parametrize("dtype", NUMBERS[:2])
def test_exact_sums_are_rounded_once(there_and_back, dtype):
    there, back = there_and_back
    values = np.concatenate([numbers(5000, dtype), np.array([1e30, -1e30], dtype)])
    index = np.append(np.arange(5000) % 7, [3, 3])
    expected = np.array([math.fsum(values[index == bin]) for bin in range(8)], dtype)
    for _ in range(2):
        assert np.array_equal(back(isokern.scatter_add(there(index), there(values), 8)), expected)
    assert back(isokern.sum(there(values), exact=True)) == np.array(math.fsum(values), dtype)


def test_an_index_outside_the_bins_is_an_error(there_and_back):
    there, _ = there_and_back
    with pytest.raises(isokern.KernelError, match=r"index\[1\] is -1, but there are 4 bins"):
        isokern.scatter_add(there(np.array([0, -1])), there(np.ones(2)), 4)
        isokern.synchronize()


def test_lists_and_narrow_integers_are_taken():
    assert isokern.sum([0.5, 2]) == 2.5 and isokern.sum(np.full(300, 255, "uint8")) == 76_500
    assert isokern.scan(np.array([True, False, True])).tolist() == [1, 1, 2]
    assert isokern.sum(isokern.sum(np.full(2, 2**32 - 1, "uint32"))) == 2**33 - 2
    assert isokern.histogram(np.array([1, 2**31], "uint32"), 2).tolist() == [0, 1]
    assert isokern.scatter_add([], [], 2).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("`x`: it must be 1-dimensional", lambda: isokern.sort(np.zeros((2, 2)))),
        ("`x`: it must hold .*, not complex128", lambda: isokern.sum(np.zeros(2, complex))),
        ("`values`: it has the shape", lambda: isokern.scatter_add([0], [1.0, 2.0], 1)),
        ("`bins`", lambda: isokern.histogram([1], 0)),
        ("needs a `range`", lambda: isokern.histogram([1.0], 2)),
        ("`range`", lambda: isokern.histogram([1.0], 2, (1, 1))),
        ("float32 cannot tell", lambda: isokern.histogram(np.ones(1, "float32"), 1000, (1, 1.000001))),
        ("`x`.*other than numbers", lambda: isokern.sum(None)),
        ("mask", lambda: isokern.sum(np.ma.array([1.0]))),
    ],
)
def test_a_wrong_argument_is_named(message, call):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
