"""A table of any library as named columns, each of which is converted only if the tracker asks for it."""

import sys
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import pyarrow as pa


class Columns:
    def __init__(self, table: Any) -> None:
        named = _named_columns(table)
        self.headings = [str(name) for name, _ in named]
        self._columns = [column for _, column in named]
        lengths = [_length(name, column) for name, column in named]
        self.records = lengths[0] if lengths else 0
        for heading, length in zip(self.headings, lengths, strict=True):
            if length != self.records:
                first = self.headings[0]
                raise ValueError(f'the column "{heading}" has {length} values, but "{first}" has {self.records}')

    def load(self, index: int) -> tuple[Any, list[int] | None]:
        """The values as a NumPy array, a tuple of those or a list of texts; and the lengths of any lists."""
        if _has_long_chunks(self._columns[index]):
            return tuple(chunk.to_numpy() for chunk in self._columns[index].chunks), None
        column = _as_arrow(self._columns[index])
        lists = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
        if not isinstance(column.type, lists):
            return _values(column), None
        return _values(column.flatten()), column.value_lengths().fill_null(0).to_pylist()


def _has_long_chunks(column: Any) -> bool:
    """Whether it is better read in its chunks than copied into one."""
    if not isinstance(column, pa.ChunkedArray) or column.null_count:
        return False
    is_plain = column.type in (pa.float32(), pa.float64()) or pa.types.is_integer(column.type)
    return bool(is_plain and len(column) > 1000 * column.num_chunks)


def _length(name: object, column: Any) -> int:
    is_ordered = hasattr(column, "__len__") and not isinstance(column, str | bytes | Mapping | Set)
    if not is_ordered or getattr(column, "ndim", 1) == 0:
        raise TypeError(f'the column "{name}" must be an array or a list, not `{type(column).__name__}`')
    return len(column)


def _named_columns(table: Any) -> list[tuple[object, Any]]:
    if (pandas := sys.modules.get("pandas")) and isinstance(table, pandas.DataFrame):
        return list(table.items()) + _index_columns(table)
    if isinstance(table, Mapping):
        return list(table.items())
    if isinstance(table, np.ndarray) and table.dtype.names:
        return [(name, table[name]) for name in table.dtype.names]
    if hasattr(table, "__arrow_c_stream__") or hasattr(table, "__arrow_c_array__"):
        table = pa.table(table).flatten()
        return list(zip(table.column_names, table.columns, strict=True))
    raise TypeError(
        "clusters must be a path, a pandas, polars or Arrow table, a dict of arrays or a structured array, "
        f"not `{type(table).__name__}`"
    )


def _index_columns(frame: Any) -> list[tuple[object, Any]]:
    """A frame's index counts as it does in a Parquet file: unless it is only the rows' numbers, or a column again."""
    index = frame.index
    if isinstance(index, sys.modules["pandas"].RangeIndex) and index.name is None:
        return []
    names = [f"__index_level_{level}__" if name is None else name for level, name in enumerate(index.names)]
    return [(name, index.get_level_values(level)) for level, name in enumerate(names) if name not in frame.columns]


def _as_arrow(column: Any) -> Any:
    if isinstance(column, np.ndarray):
        column = column.astype(column.dtype.newbyteorder("="), copy=False)
        column = list(column) if column.ndim > 1 else column
    elif hasattr(column, "__dlpack__") and not isinstance(column, pa.Array):
        return _as_arrow(np.asarray(column))
    if not isinstance(column, pa.Array | pa.ChunkedArray):
        column = pa.array(column)
    if isinstance(column.type, pa.DictionaryType) and pa.types.is_string_view(column.type.value_type):
        # Arrow cannot look up the texts of polars' categories as they are.
        column = column.cast(pa.dictionary(column.type.index_type, pa.large_string()))
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column


def _values(column: Any) -> Any:
    if isinstance(column.type, pa.DictionaryType):
        column = column.dictionary_decode()
    kind = column.type
    if pa.types.is_float16(kind) or pa.types.is_null(kind):
        column, kind = column.cast(pa.float32()), pa.float32()
    if pa.types.is_floating(kind) or (pa.types.is_integer(kind) and not column.null_count):
        return np.require(column.to_numpy(zero_copy_only=False), requirements=["C", "A"])
    return column.cast(pa.large_string()).to_pylist()
