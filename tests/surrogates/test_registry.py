"""Users' own models, and saved fits."""

import sys

import pytest

from noisefit.core import source
from noisefit.core.errors import InputError
from noisefit.pipeline.config import load_config
from noisefit.pipeline.plan import Plan
from noisefit.storage import fits as storage
from noisefit.surrogates.fill import fill_gaps
from noisefit.surrogates.observations import Observations
from noisefit.surrogates.registry import make_model

DATA = Observations.series([1, None, 3, 2])
RESAMPLE = """
from dataclasses import dataclass
import own_helper
from noisefit.surrogates.base import Surrogate

@dataclass(frozen=True)
class Resample(Surrogate):
    dimensions = (1, 2)

    def learn(self, data, rng):
        return {"pool": data.seen_values}

    def draw(self, state, data, paths, rng):
        return rng.choice(state["pool"], (paths, *data.shape))
"""


@pytest.fixture
def own_model(tmp_path, monkeypatch):
    (tmp_path / "resample.py").write_text(RESAMPLE)
    (tmp_path / "own_helper.py").write_text("SIZE = 1\n")
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    for name in ("resample", "own_helper"):
        sys.modules.pop(name, None)
    sys.path_importer_cache.pop(str(tmp_path), None)


def test_an_import_path_finds_a_model_in_the_working_folder(own_model):
    before = list(sys.path)
    paths = fill_gaps([1, None, 3], model="resample:Resample", seed=0).sample(50)
    assert set(paths[:, 1]) == {1, 3}
    assert sys.path == before


def test_editing_an_own_model_or_what_it_imports_reruns_its_jobs_alone(own_model):
    def hashes():
        source._parsed.cache_clear()
        source.reach.cache_clear()
        plan = Plan(load_config({"models": {"mine": "resample:Resample"}}))
        assert "mine" in plan.models_for("gap_filling")
        return plan.model("mine")["code"], plan.model("gp")["code"]

    seen = [hashes()]
    for name in ("resample.py", "own_helper.py"):
        (own_model / name).write_text((own_model / name).read_text() + "EDITED = True\n")
        seen.append(hashes())
    assert [len(set(column)) for column in zip(*seen, strict=True)] == [3, 1]


def test_a_config_names_a_misspelt_model_before_any_work(own_model):
    with pytest.raises(InputError, match=r"models\.mine.*must be one of"):
        load_config({"models": {"mine": "gpp"}})


@pytest.mark.parametrize(
    ("use", "settings", "message"),
    [
        ("absent:Model", {}, "Cannot import"),
        ("json:JSONDecoder", {}, "subclass of Surrogate"),
        ("mine.py:Model", {}, "write mine:Model"),
        ("gp", {"kernal": "rbf"}, "no setting 'kernal'. It has kernel"),
        ("gp", {"kernel": "cubic"}, "one of rbf"),
    ],
)
def test_a_wrong_model_or_setting_is_named(use, settings, message):
    with pytest.raises(InputError, match=message):
        make_model(use, settings)


def test_a_model_that_lacks_a_setting_or_draws_nan_is_named(own_model):
    path = own_model / "resample.py"
    source = path.read_text().replace("return rng.", "return self.factor * rng.")
    path.write_text(source.replace("    dimensions =", "    factor: float\n    dimensions ="))
    with pytest.raises(InputError, match=r"missing.*factor"):
        make_model("resample:Resample")
    with pytest.raises(InputError, match="NaN"):
        make_model("resample:Resample", {"factor": float("nan")}).fit(DATA).sample(1)


def test_a_file_of_another_model_version_or_kind_is_refused(tmp_path, monkeypatch):
    path, model = tmp_path / "fit.safetensors", make_model("gp")
    storage.save_fit(model.fit(DATA), path)
    with pytest.raises(InputError, match="holds a fit of"):
        storage.load_fit(path, make_model("gp", {"kernel": "matern12"}))
    monkeypatch.setattr(storage, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="later noisefit"):
        storage.load_fit(path, model)
    path.write_text("time,value\n")
    with pytest.raises(InputError, match="not a whole file of a fit"):
        storage.load_fit(path, model)
