"""The Python in the manual runs."""

import pathlib
import re
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert examples
    for arguments in "-m isotrack simulate --system pp --format parquet --out .".split(), ["-c", "\n".join(examples)]:
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True)
