"""The tracker's tables in Arrow."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

if TYPE_CHECKING:
    from ._native import _Column, _Event


@dataclass(frozen=True, repr=False)
class Result:
    """The tables that the command writes, with the types of its Parquet files.

    If the clusters were of several events, each table starts with a column `event`.
    """

    tracks: pa.Table
    assignments: pa.Table
    labels: pa.Table | None = None
    vertices: pa.Table | None = None
    v0s: pa.Table | None = None

    def __repr__(self) -> str:
        return f"<isotrack.Result: {len(self.tracks)} tracks with {len(self.assignments)} clusters>"


def _array(column: "_Column") -> Any:
    if isinstance(column, list):
        return pa.array(column, pa.string())
    memory, kind = pa.foreign_buffer(column.address, column.bytes, column), pa.type_for_alias(column.dtype)
    if column.has_nulls:
        return pa.array(np.frombuffer(memory, column.dtype), from_pandas=True)
    return pa.Array.from_buffers(kind, column.bytes // kind.byte_width, [None, memory], null_count=0)


def _event_ids(names: list[str]) -> list[Any]:
    """Numbers if all are plain ones, and otherwise texts."""
    are_numbers = all(name.isdecimal() and str(int(name)) == name and int(name) < 2**63 for name in names)
    return [pa.scalar(int(name) if are_numbers else name) for name in names]


def result_of(events: "list[_Event]") -> Result:
    ids = _event_ids([name for name, _ in events if name is not None])
    parts: dict[str, list[pa.Table]] = {}
    for number, (_, tables) in enumerate(events):
        for name, columns in tables:
            table = pa.table({heading: _array(column) for heading, column in columns})
            if ids:
                table = table.add_column(0, "event", pa.repeat(ids[number], len(table)))
            parts.setdefault(name, []).append(table)
    return Result(**{name: pa.concat_tables(tables) for name, tables in parts.items()})
