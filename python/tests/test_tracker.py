"""The package isotrack, against the command that it installs."""

import pathlib
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import isotrack

COMMAND = pathlib.Path(sys.executable).with_name("isotrack")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("event")
    for arguments in "simulate --system pp --out .", "reconstruct hits.parquet --out out --labels":
        subprocess.run([COMMAND, *arguments.split(), "--format", "parquet"], cwd=folder, check=True)
    return folder


@pytest.fixture
def hits(folder):
    return pq.read_table(folder / "hits.parquet")


@pytest.fixture(scope="module")
def tracker():
    return isotrack.Tracker(bz=5, labels=True)


def as_lists(hits):
    return pa.table({name: [hits[name].to_pylist()] for name in hits.column_names})


FORMS = {
    "arrow": lambda hits: hits,
    "arrow in pieces": lambda hits: pa.concat_tables([hits[:100], hits[100:]]),
    "a list for each event": as_lists,
    "pandas": lambda hits: hits.to_pandas().assign(unused=object()),
    "pandas with an index": lambda hits: hits.to_pandas().set_index("hit_id"),
    "pandas as text": lambda hits: hits.to_pandas().astype(float).astype(str),
    "polars": lambda hits: pytest.importorskip("polars").from_arrow(hits),
    "arrays": lambda hits: {name.upper(): hits[name].to_numpy().astype(">f8") for name in hits.column_names},
    "lists": lambda hits: hits.to_pydict(),
    "records": lambda hits: hits.to_pandas().to_records(index=False),
}


@pytest.mark.parametrize("form", [*FORMS, "path"])
def test_each_form_gives_the_commands_tables(folder, hits, tracker, form):
    result = tracker.reconstruct(FORMS[form](hits) if form in FORMS else folder / "hits.parquet")
    assert len(result.tracks) > 0
    for name in "tracks", "assignments", "labels":
        found, expected = getattr(result, name), pq.read_table(folder / f"out/{name}.parquet")
        assert found.schema.types == expected.schema.types and found.to_pydict() == expected.to_pydict()


def test_long_chunks_and_further_tables_give_the_commands_values(tmp_path):
    for arguments in "simulate --centrality 55 --out .", "reconstruct hits.parquet --out out --vertices --v0s":
        command = [COMMAND, *arguments.split(), "--format", "parquet", "--geometry", "star"]
        subprocess.run(command, cwd=tmp_path, check=True)
    hits = pq.read_table(tmp_path / "hits.parquet")
    assert len(hits) > 9001
    chunks = pa.concat_tables([hits[:3], hits[3:8200], hits[:0], hits[8200:9001], hits[9001:]])
    result = isotrack.reconstruct(chunks, geometry="star", vertices=True, v0s=True)
    for name in "tracks", "assignments", "vertices", "v0s":
        assert getattr(result, name).to_pydict() == pq.read_table(tmp_path / f"out/{name}.parquet").to_pydict()


def test_options_are_the_commands_flags(hits, tracker):
    frame = hits.to_pandas().rename(columns={"x": "pos x"})
    frame[["pos x", "y", "z"]] = frame[["pos x", "y", "z"]].astype(float) * 10
    result = isotrack.reconstruct(frame, bz="0.5T", columns={"x": "pos x"}, length_unit="mm", backend="cpu", threads=1)
    assert result.tracks == tracker.reconstruct(hits).tracks and result.labels is None


def test_several_events_get_a_column(hits, tracker):
    frame = hits.to_pandas()
    tracks = tracker.reconstruct(pd.concat([frame.assign(event=9), frame.assign(event=4)])).tracks
    each = len(tracker.reconstruct(hits).tracks)
    assert tracks["event"].to_pylist() == [4] * each + [9] * each
    assert len(tracker.reconstruct(frame[:0]).tracks) == 0


def test_events_may_be_named_by_categories(hits, tracker):
    polars = pytest.importorskip("polars")
    frame = polars.from_arrow(hits)
    named = [frame.with_columns(event=polars.lit(name).cast(polars.Categorical)) for name in "ab"]
    assert tracker.reconstruct(polars.concat(named)).tracks["event"].unique().to_pylist() == ["a", "b"]


@pytest.mark.parametrize(
    ("message", "change"),
    [
        ("index 3: y is", lambda frame: frame.assign(y=frame.y.mask(frame.index == 3))),
        ("index 2: row is empty", lambda frame: frame.assign(row=frame.row.astype("Int64").mask(frame.index == 2))),
        ("hit_id 7 is used twice", lambda frame: frame.assign(hit_id=7)),
        ("millimetres", lambda frame: frame.assign(x=10 * frame.x)),
        ('no column "y"', lambda frame: frame.drop(columns="y")),
        ("several tables were joined", lambda frame: pd.concat([frame, frame]).drop(columns="hit_id")),
        ('"x" cannot be read', lambda frame: frame.assign(x=object())),
        ("No such file", lambda _: "nowhere.csv"),
    ],
)
def test_the_commands_checks_hold(hits, tracker, message, change):
    with pytest.raises(isotrack.Error, match=message):
        tracker.reconstruct(change(hits.to_pandas()))


def test_wrong_options_and_objects_are_named(hits):
    with pytest.raises(isotrack.Error, match="looks like tesla"):
        isotrack.Tracker(bz=0.5)
    with pytest.raises(isotrack.Error, match="does not record the field"):
        isotrack.reconstruct(hits.drop_columns("bz_kg"))
    with pytest.raises(TypeError, match="no option `geometri`"):
        isotrack.Tracker(geometri="run2")
    with pytest.raises(TypeError, match="not `ndarray`"):
        isotrack.reconstruct(np.zeros((5, 3)), bz=5)
    with pytest.raises(TypeError, match="must be an array or a list, not `dict`"):
        isotrack.reconstruct(hits.to_pandas().to_dict())
    with pytest.raises(ValueError, match='"y" has 1 values'):
        isotrack.reconstruct({"x": [1, 2], "y": [1], "z": [1, 2]}, bz=5)


def test_warnings_are_pythons_and_point_at_the_caller(hits, tracker):
    with pytest.warns(UserWarning, match="has no charge") as caught:
        tracker.reconstruct(hits.rename_columns({"charge": "adc"}))
    assert caught[0].filename == __file__


def test_the_command_reports_failure():
    run = subprocess.run([COMMAND, "reconstruct", "nowhere.csv", "--out", "none"], capture_output=True, text=True)
    assert run.returncode == 1 and "nowhere.csv" in run.stderr
