"""maturin's build, with the type stub written from the compiled module first."""

import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import (  # noqa: F401
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

Settings = Mapping[str, Any] | None


def write_stub(settings: Settings) -> None:
    """Builds once to ask the module. The second build then has nothing left to compile."""
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
    *package, name = project["tool"]["maturin"]["module-name"].split(".")
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(Path(folder, maturin.build_wheel(folder, settings))) as wheel:
            wheel.extractall(folder)
        script = "import sys; sys.stdout.buffer.write(__import__(sys.argv[1]).__stub__.encode())"
        stub = subprocess.check_output([sys.executable, "-c", script, name], cwd=Path(folder, *package))
    Path(*package, f"{name}.pyi").write_bytes(stub)


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    write_stub(config_settings)
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    write_stub(config_settings)
    return str(maturin.build_editable(wheel_directory, config_settings, metadata_directory))
