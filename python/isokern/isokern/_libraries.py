"""Makes and converts arrays in the library, and on the device, that an argument has."""

import sys
from typing import Any

import numpy as np


class Library:
    """NumPy, which also takes lists and whatever else it can read."""

    def __init__(self, like: Any) -> None:
        self.like = like

    def dense(self, array: Any) -> Any:
        """The array itself if it is contiguous, and otherwise a copy."""
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("a masked array would lose its mask; pass its `filled()` or `compressed()`")
        array = np.asarray(array)
        return np.require(array, array.dtype.newbyteorder("="), ["C", "A"])

    def dtype(self, array: Any) -> str:
        return str(array.dtype).removeprefix("torch.")

    def convert(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype, copy=False)

    def empty(self, count: int, dtype: str) -> Any:
        return np.empty(count, dtype)

    def writable(self, array: Any) -> Any:
        """What to pass for an array from `empty`."""
        return array

    def widest_integer(self) -> str:
        return "int64"


class Torch(Library):
    def dense(self, array: Any) -> Any:
        return array.contiguous()

    def convert(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(sys.modules["torch"], dtype))

    def empty(self, count: int, dtype: str) -> Any:
        torch = sys.modules["torch"]
        return torch.empty(count, dtype=getattr(torch, dtype), device=self.like.device)


class Cupy(Library):
    def dense(self, array: Any) -> Any:
        with array.device:
            return array if array.flags.c_contiguous else array.copy("C")

    def convert(self, array: Any, dtype: str) -> Any:
        with array.device:
            return array.astype(dtype, copy=False)

    def empty(self, count: int, dtype: str) -> Any:
        with self.like.device:
            return sys.modules["cupy"].empty(count, dtype)


class Unseen:
    """An array of JAX that nothing else has seen yet, and which may therefore still be written."""

    _isokern_may_write = True

    def __init__(self, array: Any) -> None:
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class Jax(Library):
    def dense(self, array: Any) -> Any:
        if isinstance(array, sys.modules["jax"].core.Tracer):
            raise TypeError("isokern's functions do not work inside `jax.jit`, `jax.grad` or `jax.vmap`")
        return array

    def empty(self, count: int, dtype: str) -> Any:
        return sys.modules["jax"].numpy.zeros(count, dtype, device=self.like.device).block_until_ready()

    def writable(self, array: Any) -> Any:
        return Unseen(array)

    def widest_integer(self) -> str:
        return str(sys.modules["jax"].dtypes.canonicalize_dtype("int64"))


def library_of(array: Any) -> Library:
    for module, name, library in (("torch", "Tensor", Torch), ("cupy", "ndarray", Cupy), ("jax", "Array", Jax)):
        if isinstance(array, getattr(sys.modules.get(module), name, ())):
            return library(array)
    return Library(array)
