"""The comparison behind every test that two runs agree."""

import pytest
from tables import differences

CLAIMS = "id,measured,verdict\n"


@pytest.mark.parametrize(
    ("name", "one", "other", "differs"),
    [
        ("tables/a.csv", "x\n0.1", "x\n0.1", False),
        ("tables/a.csv", "x\n0.1", "x\n0.10000000000000002", True),
        ("tables/a.csv", "x\n1", "x\n1\n1", True),
        ("tables/a.csv", "x\n1", "y\n1", True),
        ("tables/a.csv", "time\n1", "time\n2", True),
        ("tables/a_over_time.csv", "x\n1", "x\n2", True),
        ("tables/a.csv", "x,fit_seconds\n1,2", "x,fit_seconds\n1,3", False),
        ("tables/a.csv", "x,fit_time\n1,2", "x,fit_time\n2,2", True),
        ("tables/a_timing.csv", "model,x\ngp,1", "model,x\ngp,2", False),
        ("tables/a_timing.csv", "model,x\ngp,1", "model,x\ncnp,1", True),
        ("claims.csv", f"{CLAIMS}a_time,1,yes", f"{CLAIMS}a_time,2,no", False),
        ("claims.csv", f"{CLAIMS}a_time,1,yes\nb,1,yes", f"{CLAIMS}a_time,1,yes\nb,1,no", True),
    ],
)
def test_only_timings_may_differ(tmp_path, name, one, other, differs):
    for run, text in {"one": one, "other": other}.items():
        (tmp_path / run / "tables").mkdir(parents=True)
        (tmp_path / run / name).write_text(text)
    assert bool(differences(tmp_path / "one", tmp_path / "other")) == differs


def test_a_missing_table_is_a_difference(tmp_path):
    (tmp_path / "claims.csv").write_text(CLAIMS)
    assert differences(tmp_path, tmp_path / "absent") == ["claims.csv: in one run only"]
