"""Sums, scans, sorts and histograms that give the same bits on every device.

Each function takes NumPy, PyTorch, CuPy or JAX arrays, runs where they are, and gives an array of the same library.
"""

import math
import operator
from typing import Any

from . import _native
from ._libraries import Library, library_of
from ._native import KernelError, synchronize

__all__ = ["KernelError", "argsort", "histogram", "scan", "scatter_add", "sort", "sum", "synchronize"]

_SMALL_INTEGERS = ("bool", "int8", "uint8", "int16", "uint16")
_NARROW_INTEGERS = (*_SMALL_INTEGERS, "int32", "uint32")
_MOST_ITEMS = 2**32 - 1


def _take(array: Any) -> tuple[Library, Any]:
    library = library_of(array)
    return library, library.dense(array)


def _take_line(function: str, array: Any) -> tuple[Library, Any]:
    library, array = _take(array)
    if array.ndim != 1:
        raise ValueError(f"{function}() argument `x`: it must be 1-dimensional, but has the shape {list(array.shape)}")
    return library, array


def _widened(library: Library, array: Any) -> Any:
    """Integers are added in the widest type, as the libraries' own sums do."""
    is_narrow = library.dtype(array) in _NARROW_INTEGERS
    return library.convert(array, library.widest_integer()) if is_narrow else array


def _bins(function: str, bins: int) -> int:
    if not 0 < operator.index(bins) <= _MOST_ITEMS:
        raise ValueError(f"{function}() argument `bins`: it must be from 1 to {_MOST_ITEMS}, not {bins}")
    return operator.index(bins)


def _limits(range: tuple[float, float], bins: int, dtype: str) -> tuple[float, float]:
    low, high = map(float, range)
    if not (low < high and math.isfinite(high - low)):
        raise ValueError(f"histogram() argument `range`: it must be finite and ascend, not {range}")
    spacing = math.ulp(max(-low, high))
    spacing = max(spacing * 2**29, 2**-149) if dtype == "float32" else spacing
    if 2 * (high - low) / bins < spacing:
        raise ValueError(f"histogram() argument `bins`: {dtype} cannot tell {bins} of them apart in {range}")
    return low, high


def sum(x: Any, *, exact: bool = False) -> Any:
    """The sum of all elements, added in a fixed order.

    With `exact`, floats are rounded only once, so that no order of the elements changes the result.
    """
    library, x = _take(x)
    x = _widened(library, x)
    total = library.empty(1, library.dtype(x))
    add = _native.exact_sum if exact and library.dtype(x) in ("float32", "float64") else _native.sum
    add(x, library.writable(total))
    return total[0]


def scan(x: Any, *, exclusive: bool = False) -> Any:
    """The running sums of a 1-dimensional array. With `exclusive`, each leaves out its own element."""
    library, x = _take_line("scan", x)
    x = _widened(library, x)
    sums = library.empty(len(x), library.dtype(x))
    _native.scan(x, bool(exclusive), library.writable(sums))
    return sums


def sort(x: Any) -> Any:
    """A 1-dimensional array in ascending order, with -0.0 before 0.0 and NaN last."""
    library, x = _take_line("sort", x)
    ordered = library.empty(len(x), library.dtype(x))
    _native.sort(x, library.writable(ordered))
    return ordered


def argsort(x: Any) -> Any:
    """The indices that would `sort` an array. Equal elements keep their order."""
    library, x = _take_line("argsort", x)
    ordered, order = library.empty(len(x), library.dtype(x)), library.empty(len(x), "uint32")
    _native.argsort(x, library.writable(ordered), library.writable(order))
    return library.convert(order, library.widest_integer())


def histogram(x: Any, bins: int, range: tuple[float, float] | None = None) -> Any:
    """How many elements are in each bin. Those in none, and NaN, are left out.

    The bins divide `range` evenly, and the last includes its upper edge. Without a range, `x` must hold integers, and
    bin `k` counts those that equal `k`.
    """
    library, x = _take(x)
    counts = library.empty(_bins("histogram", bins), "uint32")
    dtype = library.dtype(x)
    x = library.convert(x, "int32") if dtype in _SMALL_INTEGERS else x
    if range is not None:
        _native.histogram(x, *_limits(range, len(counts), dtype), library.writable(counts))
    elif dtype in (*_NARROW_INTEGERS, "int64"):
        _native.count(_widened(library, x) if dtype == "uint32" else x, library.writable(counts))
    else:
        raise TypeError(f"histogram() needs a `range` for {dtype}")
    return library.convert(counts, library.widest_integer())


def scatter_add(index: Any, values: Any, bins: int) -> Any:
    """For each of `bins`, the sum of the floats in `values` whose `index` is its number.

    Each sum is exact and rounded once, so no order of the elements changes it. An index outside the bins is a
    `KernelError`.
    """
    (indexer, index), (library, values) = _take(index), _take(values)
    # An empty list becomes floats.
    if 0 in index.shape or indexer.dtype(index) in ("int8", "uint8", "int16", "uint16", "uint32"):
        index = indexer.convert(index, indexer.widest_integer())
    if tuple(index.shape) != tuple(values.shape):
        shapes = f"it has the shape {list(values.shape)}, but `index` has {list(index.shape)}"
        raise ValueError(f"scatter_add() argument `values`: {shapes}")
    sums = library.empty(_bins("scatter_add", bins), library.dtype(values))
    _native.scatter_add(index, values, library.writable(sums))
    return sums
