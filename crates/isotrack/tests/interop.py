"""Exchanges files with pandas and uproot, reads those that ROOT wrote, and watches a run on a terminal.

usage: interop.py ISOTRACK
"""

import contextlib
import json
import os
import pty
import shutil
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import uproot

ISOTRACK = Path(sys.argv.pop(1)).resolve()
FILES = Path(__file__).resolve().parent / "files"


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

    def assert_same_tracks(self, hits, folder=".", expected="plain"):
        shutil.rmtree("out", ignore_errors=True)
        run = isotrack(f"reconstruct {hits} --out out --bz 5")
        self.assertEqual(run.returncode, 0, run.stderr)
        for name in "tracks.csv", "assignments.csv":
            self.assertTrue(Path("out", folder, name).read_bytes() == Path(expected, name).read_bytes())

    def assert_refused(self, hits, cause):
        run = isotrack(f"reconstruct {hits} --out out --bz 5")
        self.assertEqual(run.returncode, 1, run.stderr)
        self.assertIn(cause, run.stderr)

    def test_they_read_what_we_write(self):
        for kind in "csv", "parquet", "root":
            isotrack(f"reconstruct event/hits.csv --out {kind} --format {kind} --bz 0kG --labels").check_returncode()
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
        for codec in None, "snappy", "gzip", "zstd", "lz4", "brotli":
            self.hits.to_parquet("hits.parquet", compression=codec, row_group_size=5000)
            self.assert_same_tracks("hits.parquet")
        types = {"hit_id": "uint64", "sector": "category", "row": "uint8", "x": "float32", "y": "Float64", "z": "str"}
        table = self.hits.astype(types).assign(event="first", tags=[[1]] * len(self.hits))
        table.sample(frac=1, random_state=1).to_parquet("hits.parquet", data_page_version="2.0")
        self.assert_same_tracks("hits.parquet")

    def test_we_read_lists_and_decimals_in_parquet(self):
        lists = {name: ak.Array([values[:5], values[:0], values]) for name, values in arrays(self.hits).items()}
        pd.DataFrame({name: values.tolist() for name, values in lists.items()}).to_parquet("hits.parquet")
        self.assert_same_tracks("hits.parquet", "event-2")
        records = ak.zip(lists)
        for table, last in (records, 2), (ak.Array({"hits": records, "event": [4, 5, 6]}), 6):
            ak.to_parquet(table, "hits.parquet", row_group_size=2)
            self.assert_same_tracks("hits.parquet", f"event-{last}")
        table = pa.Table.from_pandas(self.hits.astype({"y": "str"}))
        table = table.set_column(4, "y", table["y"].cast(pa.decimal128(18, 12)))
        for as_integer in False, True:
            pq.write_table(table, "hits.parquet", store_decimal_as_integer=as_integer)
            self.assert_same_tracks("hits.parquet")

    def test_entries_with_one_number_are_in_doubt(self):
        halves = {name: ak.Array([values[:900], values[900:]]) for name, values in arrays(self.hits).items()}
        ak.to_parquet(ak.Array(halves | {"event": [3, 3]}), "hits.parquet")
        write_tree(halves | {"event": np.array([3, 3])})
        for hits in "hits.parquet", "hits.root":
            self.assert_refused(hits, "index 900: this cluster's entry has the event number")
            self.assert_same_tracks(f"{hits} --column event=event")
        twice = {name: ak.Array([values, values]) for name, values in arrays(self.hits).items()}
        write_tree(twice | {"event": np.array([3, 3])})
        self.assert_same_tracks("hits.root --column event=entry", "event-1")

    def test_lists_are_named_by_run_and_event(self):
        thrice = {name: ak.Array([values] * 3) for name, values in arrays(self.hits).items()}
        write_tree(thrice | {"run": np.array([1, 2, 1]), "event": np.array([7, 7, 8])})
        self.assert_same_tracks("hits.root", "event-2-7")

    def test_directories_whose_names_are_not_utf8_hide_no_event(self):
        with uproot.recreate("hits.root", compression=None) as file:
            for name in "QQQa", "QQQb":
                file.mktree(f"{name}/hits", dict(self.hits.dtypes)).extend(arrays(self.hits))
        path = Path("hits.root")
        path.write_bytes(path.read_bytes().replace(b"QQQa", b"QQQ\xe4").replace(b"QQQb", b"QQQ\xf6"))
        self.assert_refused("hits.root", "whose names are not UTF-8")

    def test_a_long_file_is_read_whole(self):
        events = 270_000 // len(self.hits) + 1
        table = pd.concat(self.hits.assign(event=event) for event in range(events))
        last = len(table) - 1
        table.to_csv("long.csv", index=False)
        self.assertGreater(Path("long.csv").stat().st_size, 8 << 20)
        Path("wide.csv").write_text(Path("long.csv").read_text(), encoding="utf-16")
        table.to_parquet("long.parquet", row_group_size=50_001)
        lists = pa.table({name: pa.ListArray.from_arrays(range(last + 2), table[name]) for name in table})
        pq.write_table(lists, "lists.parquet", row_group_size=200_000)
        for hits in "long.csv", "wide.csv", "long.parquet", "lists.parquet --column event=event":
            self.assert_same_tracks(hits, f"event-{events - 1}")
            for event in range(events):
                self.assertTrue(Path(f"out/event-{event}/tracks.csv").read_text() == Path("plain/tracks.csv").read_text())
        table.assign(y=table.y.mask(np.arange(last + 1) == last)).to_parquet("gap.parquet", row_group_size=50_001)
        self.assert_refused("gap.parquet", f"index {last}: y is empty")

    def test_an_index_keeps_its_ids(self):
        rows = len(self.hits)
        for ids in range(7, 7 + 3 * rows, 3), range(2 * rows, 0, -2), np.arange(rows) * 7 % rows + rows:
            table = self.hits.assign(hit_id=ids)
            table.to_csv("ids.csv", index=False)
            isotrack("reconstruct ids.csv --out ids --bz 5").check_returncode()
            table.set_index("hit_id").to_parquet("hits.parquet")
            self.assert_same_tracks("hits.parquet", expected="ids")
        self.hits.set_index("hit_id").to_parquet("hits.parquet")
        pq.write_table(pq.read_table("hits.parquet")[1:], "hits.parquet")
        self.assert_refused("hits.parquet", "hit_id as a range")

    def test_we_read_text_between_spaces(self):
        for index in False, True:
            Path("hits.txt").write_text(self.hits.astype(str).to_string(index=index) + "\n")
            self.assert_same_tracks("hits.txt")
            self.hits.assign(gap=None, last=1).to_csv("hits.txt", sep=" ", index=index)
            self.assert_same_tracks("hits.txt")
        np.savetxt("hits.txt", self.hits, "%25.17g", header=" ".join(self.hits))
        self.assert_same_tracks("hits.txt")

    def test_we_read_csv(self):
        self.hits.astype(float).to_csv("hits.csv.gz", sep=";", decimal=",", encoding="utf-8-sig")
        self.assert_same_tracks("hits.csv.gz")

    def test_we_read_trees(self):
        for codec in None, uproot.ZLIB(1), uproot.LZMA(1), uproot.LZ4(1), uproot.ZSTD(1):
            write_tree(arrays(self.hits.astype({"sector": "uint8", "row": "int16", "x": "float32"})), compression=codec)
            self.assert_same_tracks("hits.root")
        jagged = {name: ak.Array([values[:5], values]) for name, values in arrays(self.hits).items()}
        write_tree(jagged | {"event": np.array([2**60, 2**60 + 1])})
        self.assert_same_tracks("hits.root", f"event-{2**60 + 1}")

    def test_we_read_rntuples(self):
        with uproot.recreate("hits.root") as file:
            file.mkrntuple("folder/points", arrays(self.hits[:100])).extend(arrays(self.hits[100:]))
        self.assert_same_tracks("hits.root")
        with uproot.recreate("hits.root") as file:
            lists = {name: ak.Array([values[:5], values]) for name, values in arrays(self.hits).items()}
            file.mkrntuple("points", {"hits": ak.zip(lists)})
        self.assert_same_tracks("hits.root", "event-1")

    def test_we_read_what_root_wrote(self):
        isotrack(f"reconstruct {FILES}/clusters.csv --out text --geometry run2 --bz 5").check_returncode()
        with uproot.open(FILES / "snapshot.root") as file:
            self.assertGreaterEqual(file.file.root_version_tuple, (6, 40))
        for hits in "snapshot.root", "clusters.root --tree rntuple", "clusters.root --tree objects":
            self.assert_same_tracks(f"{FILES}/{hits} --geometry run2", "event-1", expected="text")

    def test_what_cannot_be_read_is_named(self):
        gap = self.hits.assign(y=self.hits.y.mask(self.hits.index == 7))
        gap.to_parquet("hits.parquet")
        self.assert_refused("hits.parquet", "index 7: y is empty")
        pd.DataFrame({axis: [[[1.0]]] for axis in "xyz"}).to_parquet("hits.parquet")
        self.assert_refused("hits.parquet", "x holds lists of lists")
        pd.DataFrame({"x": [[90.0], [90.0]], "y": [[1.0], []], "z": [[1.0], [1.0]]}).to_parquet("hits.parquet")
        self.assert_refused("hits.parquet", "in entry 1, the lists of y and x differ")
        pd.DataFrame({"x": [None, [90.0, None]], "y": [[], [1.0, 1.0]], "z": [1.0, 1.0]}).to_parquet("hits.parquet")
        self.assert_refused("hits.parquet", "index 1: x is empty")
        write_tree(arrays(gap))
        self.assert_refused("hits.root", 'index 7: y is "NaN"')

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
