# Written from the Rust by each build.
from collections.abc import Sequence as _Sequence
from typing import Any as _Any
from typing import Protocol as _Protocol
from typing import TypeAlias as _TypeAlias

from typing_extensions import Buffer as _Buffer

class _DLPack(_Protocol):
    @property
    def __dlpack__(self) -> _Any: ...

_Array: _TypeAlias = _DLPack | _Buffer

class KernelError(RuntimeError): ...

def synchronize(*, free: bool = False) -> None: ...
def axpy(a: float, x: _Array, y: _Array, *, grid_items: int | None = None) -> None:
    'Adds `a * x` to `y`.\n\na: f32; or f64\nx: contiguous float32 array; or contiguous float64 array\ny: contiguous float32 array, written; or contiguous float64 array, written'

def mish(x: _Array, y: _Array, *, grid_items: int | None = None) -> None:
    'Sets `y` to the Mish activation of `x`.\n\nx: contiguous float32 array; or contiguous float64 array\ny: contiguous float32 array, written; or contiguous float64 array, written'

def mish_backward(x: _Array, grad_y: _Array, grad_x: _Array, *, grid_items: int | None = None) -> None:
    'Sets `grad_x` to `grad_y` times the derivative of `mish` at `x`.\n\nx: contiguous float32 array; or contiguous float64 array\ngrad_y: contiguous float32 array; or contiguous float64 array\ngrad_x: contiguous float32 array, written; or contiguous float64 array, written'

def blur(image: _Array, out: _Array, *, grid_items: int | None = None) -> None:
    'Sets each inner pixel of `out` to the mean of its four neighbours in `image`. Both may have any strides.\n\nimage: 2-D float32 array\nout: 2-D float32 array, written'

def rain(shower: object, buckets: _Array, *, grid_items: int | None = None) -> None:
    'Sets `buckets` to the exact sums of the drops that fall into each.\n\nshower: Shower\nbuckets: contiguous float32 array, written'

def norms(points: _Array, lengths: _Array, *, grid_items: int | None = None) -> None:
    'Sets `lengths` to those of the rows of `points`.\n\npoints: contiguous float32 array with a last axis of 3\nlengths: contiguous float32 array, written'
