from collections.abc import Callable
from typing import TypeAlias

from ._columns import Columns

class _Numbers:
    dtype: str
    address: int
    bytes: int
    has_nulls: bool

_Column: TypeAlias = _Numbers | list[str]
_Event: TypeAlias = tuple[str | None, list[tuple[str, list[tuple[str, _Column]]]]]

class Error(ValueError): ...

class Session:
    device: str
    def __init__(self, flags: list[str]) -> None: ...
    def reconstruct(self, source: str | Columns, warn: Callable[[str], None]) -> list[_Event]: ...

def run(arguments: list[str]) -> bool: ...
