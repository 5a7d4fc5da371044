import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from manual import run_examples

from noisefit.cli.main import main


@pytest.fixture
def sensor(tmp_path):
    times = pd.date_range("2024-05-13", periods=40, freq="5min", name="time")
    series = pd.Series(np.random.default_rng(0).normal(size=40).cumsum(), times, name="flow")
    series.iloc[5] = np.nan
    series.drop(times[20:23]).round(3).to_csv(tmp_path / "sensor.csv")
    return str(tmp_path / "sensor.csv")


def test_empty_absent_and_future_rows_are_filled_and_written(sensor, tmp_path, capsys):
    options = ["--step", "5min", "--ahead", "2", "--samples", "3", "--json"]
    assert main(["fill", sensor, *options, "--out", str(tmp_path / "out")]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert [answer[key] for key in ("rows", "empty", "absent", "ahead")] == [42, 1, 3, 2]
    assert set(answer["held_out"]) == {"gaps", "forecast"}
    table, paths = (pd.read_csv(tmp_path / "out" / f) for f in ("fill.csv", "fill_samples.csv"))
    pd.testing.assert_frame_equal(table, pd.DataFrame(answer["table"]))
    assert list(table.index[table["filled"]]) == [5, 20, 21, 22, 40, 41]
    observed = pd.read_csv(sensor)["flow"].dropna().tolist()
    assert table["mean"][~table["filled"]].tolist() == observed
    assert paths["path_3"][~table["filled"]].tolist() == observed
    assert (tmp_path / "out" / "fill.png").read_bytes().startswith(b"\x89PNG")
    assert main(["fill", sensor, "--no-check", "--out", str(tmp_path / "out")]) == 0
    assert not (tmp_path / "out" / "fill_samples.csv").exists()


def test_the_words_name_absent_rows_and_the_held_out_coverage(sensor, capsys):
    assert main(["fill", sensor, "--model", "bridge"]) == 0
    text = capsys.readouterr().out
    assert "1 of 37 rows, by bridge" in text
    assert "usual step of 5min, absent rows number 3" in text
    assert "the 95% intervals held" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--step", "5"], "--step must be a length of time"),
        (["--samples", "2"], "needs --out"),
        (["--model", "best"], "--model must be one of"),
        (["--seed", "-1"], "--seed must be"),
        (["--samples", "100000000", "--out", "unwritten"], "Draw at most"),
    ],
)
def test_bad_options_get_one_plain_message(sensor, capsys, options, message):
    assert main(["fill", sensor, *options]) == 2
    assert message in capsys.readouterr().err


def test_the_default_imports_no_neural_library(sensor):
    code = (
        "import sys; from noisefit.cli.main import main; "
        "assert main(['fill', sys.argv[1], '--no-check']) == 0; "
        "assert not {'torch', 'jax', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, sensor], check=True, capture_output=True)


def test_a_long_forecast_shows_its_end_and_notes_name_flags(sensor, capsys):
    assert main(["fill", sensor, "--model", "bridge", "--ahead", "21", "--no-check"]) == 0
    text = capsys.readouterr().out
    assert "1 empty and 21 ahead." in text
    assert "... 10 more" in text
    assert "2024-05-13 05:00:00" in text
    assert "set --step to auto" in text


def test_the_manuals_sensor_table_comes_back_filled_and_otherwise_untouched(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    names = {"pixels": np.where(np.eye(6), np.nan, np.random.default_rng(0).random(6))}
    printed = run_examples("docs/filling-gaps.md", names)
    assert "longer than --longest-gap were left empty: 48 values" in printed
    given, filled = (pd.read_csv(f, dtype=str) for f in ("station.csv", "filled/fill_table.csv"))
    assert filled.notna().all(axis=None)
    pd.testing.assert_frame_equal(filled.where(given.notna()), given)
    lost, light = given["light"].isna(), filled["light"].astype(float)
    assert np.abs(light - names["light"])[lost].mean() < 25
    assert (light[lost & (names["light"] == 0)] == 0).all()
    assert main(["fill", "station.csv", "--column", "light"]) == 0
    assert "other columns would help: as --using" in capsys.readouterr().out


def test_all_leaves_flags_alone_and_writes_values_as_the_file_does(tmp_path, capsys):
    rng = np.random.default_rng(0)
    level = (12 + rng.normal(0, 0.3, 40).cumsum()).round(1)
    table = pd.DataFrame(
        {"level": level, "level_qc": np.arange(40) % 3, "pump": np.arange(40) // 9}
    )
    table = table.assign(pump=table["pump"] % 2).set_axis(pd.date_range("2024", periods=40))
    table.iloc[[7, 8, 9, 10, 22]] = np.nan
    table.to_csv(tmp_path / "x.csv", index_label="day")
    assert main(["fill", str(tmp_path / "x.csv"), "--all", "--out", str(tmp_path / "out")]) == 0
    assert 'stay as they are: "level_qc"' in capsys.readouterr().out
    filled = pd.read_csv(tmp_path / "out/fill_table.csv")
    assert filled["level_qc"].isna().sum() == 5
    assert set(filled["pump"]) == {0, 1}
    assert filled["level"].equals(filled["level"].round(1))
