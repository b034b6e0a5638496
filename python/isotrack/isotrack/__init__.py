"""Track reconstruction for the ALICE time projection chamber, on a GPU or the CPU.

>>> result = isotrack.reconstruct("hits.parquet", bz=5)
>>> result.tracks.to_pandas()
"""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack
from warnings import warn

from . import _native
from ._native import Error

# The command needs neither Arrow nor NumPy, and starts faster without them.
if TYPE_CHECKING:
    from ._result import Result

__all__ = ["Error", "Options", "Tracker", "reconstruct"]


class Options(TypedDict, total=False):
    """Flags of `isotrack reconstruct`, with `_` for `-`."""

    geometry: str | os.PathLike[str] | None
    field: Literal["uniform", "map"] | None
    settings: str | os.PathLike[str] | None
    calibration: str | os.PathLike[str] | None
    distortions: str | os.PathLike[str] | None
    labels: bool
    residuals: bool
    vertices: bool
    v0s: bool
    columns: Mapping[str, str | None] | None
    length_unit: Literal["cm", "mm", "m", "um"] | None
    time_unit: Literal["us", "ns", "ms", "s"] | None
    global_frame: bool
    tree: str | None
    backend: str | None
    threads: int | None


_PATHS = ("geometry", "settings", "calibration", "distortions")


def _flags(options: Mapping[str, Any]) -> list[str]:
    flags = []
    for name, value in options.items():
        if name != "bz" and name not in Options.__annotations__:
            raise TypeError(f"there is no option `{name}`: there are bz, {', '.join(Options.__annotations__)}")
        if value is None:
            continue
        if name == "columns":
            flags += [f"--column={role}={'' if heading is None else heading}" for role, heading in dict(value).items()]
        elif name in ("labels", "residuals", "vertices", "v0s", "global_frame"):
            flags += [f"--{name.removesuffix('_frame')}"] if value else []
        else:
            flags.append(f"--{name.replace('_', '-')}={os.fspath(value) if name in _PATHS else value}")
    return flags


class Tracker:
    """Keeps a device and its kernels ready for many events.

    `bz` is the field in kG with its sign, or a text with a unit such as "-0.5T". It is needed unless the settings or
    the clusters have it.
    """

    def __init__(self, bz: float | str | None = None, **options: Unpack[Options]) -> None:
        self._session = _native.Session(_flags({"bz": bz, **options}))

    @property
    def device(self) -> str:
        """Which device was taken, and why."""
        return self._session.device

    def reconstruct(self, clusters: Any) -> "Result":
        """Finds the tracks in a path, a pandas, polars or Arrow table, or a dict of arrays."""
        return self._reconstruct(clusters)

    def _reconstruct(self, clusters: Any) -> "Result":
        from ._columns import Columns
        from ._result import result_of

        source = os.fsdecode(clusters) if isinstance(clusters, str | os.PathLike) else Columns(clusters)
        return result_of(self._session.reconstruct(source, lambda message: warn(message, stacklevel=4)))


def reconstruct(clusters: Any, bz: float | str | None = None, **options: Unpack[Options]) -> "Result":
    """Finds the tracks in a path, a pandas, polars or Arrow table, or a dict of arrays.

    It opens the device anew. For many events, keep a `Tracker`.
    """
    return Tracker(bz, **options)._reconstruct(clusters)
