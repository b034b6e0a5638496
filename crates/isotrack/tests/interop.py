"""Exchanges files with pandas and uproot, and watches a run on a terminal.

usage: interop.py ISOTRACK
"""

import contextlib
import json
import os
import pty
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import uproot

ISOTRACK = Path(sys.argv.pop(1)).resolve()


def isotrack(arguments, **options):
    options = options or {"capture_output": True}
    return subprocess.run([ISOTRACK, *arguments.split()], text=True, check=False, **options)


def write_tree(columns, **options):
    with uproot.recreate("hits.root", **options) as file:
        file.mktree("points", columns)


def arrays(table):
    return {name: table[name].to_numpy() for name in table}


class Interop(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        os.chdir(scratch.name)
        isotrack("simulate --out event --system pp --collisions 10").check_returncode()
        isotrack("reconstruct event/hits.csv --out plain").check_returncode()
        cls.hits = pd.read_csv("event/hits.csv")

    def assert_same_tracks(self, hits, folder="."):
        run = isotrack(f"reconstruct {hits} --out out")
        self.assertEqual(run.returncode, 0, run.stderr)
        for name in "tracks.csv", "assignments.csv":
            self.assertTrue(Path("out", folder, name).read_bytes() == Path("plain", name).read_bytes())

    def assert_refused(self, hits, cause):
        run = isotrack(f"reconstruct {hits} --out out")
        self.assertEqual(run.returncode, 1, run.stderr)
        self.assertIn(cause, run.stderr)

    def test_they_read_what_we_write(self):
        for kind in "csv", "parquet", "root":
            isotrack(f"reconstruct event/hits.csv --out {kind} --format {kind} --bz 0 --labels").check_returncode()
        for name in "tracks", "assignments", "labels":
            expected = pd.read_csv(f"csv/{name}.csv")
            self.assertGreater(len(expected), 10)
            with uproot.open(f"root/{name}.root") as file:
                tree = pd.DataFrame(file[name].arrays(library="np"))
            for table in pd.read_parquet(f"parquet/{name}.parquet"), tree:
                pd.testing.assert_frame_equal(table, expected.astype(table.dtypes), check_exact=True)
        version = json.loads(Path("parquet/summary.json").read_text())["format_version"]
        metadata = pq.read_metadata("parquet/tracks.parquet").metadata
        self.assertEqual(int(metadata[b"isotrack.format_version"]), version)

    def test_we_read_parquet(self):
        for codec in None, "snappy", "gzip", "zstd":
            self.hits.to_parquet("hits.parquet", compression=codec, row_group_size=5000)
            self.assert_same_tracks("hits.parquet")
        types = {"hit_id": "uint64", "sector": "category", "row": "uint8", "x": "float32", "y": "Float64", "z": "str"}
        table = self.hits.astype(types).assign(event="first", tags=[[1]] * len(self.hits))
        table.sample(frac=1, random_state=1).to_parquet("hits.parquet", data_page_version="2.0")
        self.assert_same_tracks("hits.parquet")

    def test_we_read_csv(self):
        self.hits.astype(float).to_csv("hits.csv.gz", sep=";", decimal=",", encoding="utf-8-sig")
        self.assert_same_tracks("hits.csv.gz")

    def test_we_read_trees(self):
        for codec in None, uproot.ZLIB(1), uproot.LZMA(1), uproot.LZ4(1):
            write_tree(arrays(self.hits.astype({"sector": "uint8", "row": "int16", "x": "float32"})), compression=codec)
            self.assert_same_tracks("hits.root")
        jagged = {name: ak.Array([values[:5], values]) for name, values in arrays(self.hits).items()}
        write_tree(jagged | {"event": np.array([2**60, 2**60 + 1])})
        self.assert_same_tracks("hits.root", f"event-{2**60 + 1}")

    def test_what_cannot_be_read_is_named(self):
        gap = self.hits.assign(y=self.hits.y.mask(self.hits.index == 7))
        gap.to_parquet("hits.parquet")
        self.assert_refused("hits.parquet", "index 7: y is empty")
        self.hits.to_parquet("hits.parquet", compression="brotli")
        self.assert_refused("hits.parquet", "snappy, gzip or zstd")
        pd.DataFrame({axis: [[1.0]] for axis in "xyz"}).to_parquet("hits.parquet")
        self.assert_refused("hits.parquet", "x holds lists")
        write_tree(arrays(gap))
        self.assert_refused("hits.root", 'index 7: y is "NaN"')
        write_tree(arrays(self.hits), compression=uproot.ZSTD(1))
        self.assert_refused("hits.root", "compressed with zstd")
        with uproot.recreate("hits.root") as file:
            file.mkrntuple("points", arrays(self.hits))
        self.assert_refused("hits.root", "RNTuple")

    def test_progress_is_shown_only_on_a_terminal(self):
        pd.concat(self.hits.assign(event=event) for event in (1, 2)).to_parquet("two.parquet")
        self.assertNotIn("%", isotrack("reconstruct two.parquet --out two").stderr)
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 100))
        isotrack("reconstruct two.parquet --out two", stderr=terminal, stdout=terminal, env=os.environ | {"TERM": "xterm"})
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
        self.assertRegex(shown.decode(), r"50%.*file 1 of 1, 1 events")


unittest.main()
