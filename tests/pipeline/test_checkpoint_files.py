import numpy as np
import pandas as pd
import pytest

from noisefit.pipeline import checkpoint_files
from noisefit.pipeline.checkpoint_files import CheckpointFiles, checkpoint_of

STATE = {"model/weight": np.arange(6, dtype=np.float32).reshape(2, 3), "done": np.array(7)}


def test_arrays_come_back_exactly_and_parts_are_apart(tmp_path):
    checkpoint = CheckpointFiles(tmp_path / "job")
    checkpoint.part("a", 1).save(STATE)
    others = [checkpoint, checkpoint.part("a1"), checkpoint.part("b").part("a", 1)]
    assert [other.load() for other in others] == [None] * 3
    loaded = CheckpointFiles(tmp_path / "job").part("a", 1).load()
    assert list(loaded) == list(STATE)
    for name, array in STATE.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)


def test_any_damage_is_noticed(tmp_path, capsys):
    checkpoint, path = CheckpointFiles(tmp_path / "job"), tmp_path / "job.npz"
    checkpoint.save(STATE)
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert checkpoint.load() is None
    assert f"The checkpoint {path} is damaged" in capsys.readouterr().out


def test_a_save_that_fails_keeps_the_last_one_and_nothing_is_pickled(tmp_path):
    checkpoint = CheckpointFiles(tmp_path / "job")
    checkpoint.save(STATE)
    with pytest.raises(ValueError, match="allow_pickle"):
        checkpoint.save({"done": np.array([{}])})
    assert checkpoint.load()["done"] == 7


def test_a_finished_table_is_not_computed_again(tmp_path):
    table = pd.DataFrame({"model": ["a", None], "score": [0.1, np.nan], "seen": [True, False]})
    first = CheckpointFiles(tmp_path / "job").table(lambda: table)
    again = CheckpointFiles(tmp_path / "job").table(lambda: pytest.fail("computed again"))
    pd.testing.assert_frame_equal(first, table, check_exact=True)
    pd.testing.assert_frame_equal(again, table, check_exact=True)


def test_a_save_is_due_some_time_after_the_last(tmp_path, monkeypatch):
    now = 0
    monkeypatch.setattr(checkpoint_files.time, "monotonic", lambda: now)
    checkpoint = CheckpointFiles(tmp_path / "job")
    assert not checkpoint.is_due()
    now = 31
    assert checkpoint.is_due()
    checkpoint.save(STATE)
    assert not checkpoint.is_due()


@pytest.mark.parametrize(("params", "content"), [("other", "1,2"), ("same", "1,3")])
def test_only_the_same_settings_and_inputs_resume(tmp_path, params, content):
    folder, data = tmp_path / "checkpoints", tmp_path / "data.csv"
    data.write_text("1,2")
    checkpoint_of(folder, "same", [str(data)]).save(STATE)
    assert checkpoint_of(folder, "same", [str(data)]).load() is not None
    data.write_text(content)
    assert checkpoint_of(folder, params, [str(data)]).load() is None
    assert not list(folder.iterdir())
