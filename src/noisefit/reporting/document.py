"""The report's one source: templates filled from a run's files."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Undefined, nodes

from noisefit.core.errors import InputError
from noisefit.core.source import module_files
from noisefit.data.stored import load_json, load_table
from noisefit.reporting import ledger, markup
from noisefit.reporting.markup import Markup, escaped
from noisefit.reporting.methods import label_of

# Any flaw in the source stops the build. Users' text is escaped, and could reach no file anyway.
DOCUTILS_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "halt_level": 2,
    "raw_enabled": False,
    "smart_quotes": False,
    "toc_backlinks": False,
    "traceback": True,
}


@dataclass(frozen=True)
class Gaps:
    """Of a run that is stored in part, or that other `versions` computed.

    `figures` says why each is left out, and `studies` gives the study of every figure.
    """

    figures: dict[str, str]
    studies: dict[str, str]
    versions: list[str]


@dataclass(frozen=True)
class Run:
    """`inputs` are the files that templates may read; `captions` maps figures to their text."""

    folder: Path
    inputs: list[str]
    config: dict[str, Any]
    datasets: dict[str, dict[str, Any]]
    captions: dict[str, str]
    provenance: dict[str, Any]
    published: list[dict[str, Any]] = field(default_factory=list)  # the full-size run's claims
    gaps: Gaps | None = None

    def declared(self, name: str) -> Path:
        """A file that is no input of the report's rule could change without a rebuild."""
        path = self.folder / name
        if self.gaps and not path.exists():
            raise InputError(f"the run lacks {name}")
        if path not in map(Path, self.inputs):
            raise ValueError(f"a template reads {path}: pass it to plan.report")
        return path


class Document:
    """`image` gives a figure's address, and `can_set` says which names the format can show."""

    def __init__(
        self,
        run: Run,
        sources: Path,
        image: Callable[[str], str],
        can_set: Callable[[str], bool] = lambda text: True,
    ) -> None:
        self._run, self._sources, self._image = run, sources, image
        self._references = self._read("references.yaml")
        self._cited: set[str] = set()
        self._shown: set[str] = set()
        self._datasets = {
            key: dataset | {"name": dataset["name"] if can_set(dataset["name"]) else key}
            for key, dataset in run.datasets.items()
        }

    def source(self) -> str:
        environment = self._environment()
        studies = [self._study(environment, name) for name in self._run.config["studies"]]
        parts = [
            part | {"studies": own}
            for key, part in self._read("outline.yaml")["parts"].items()
            if (own := [study for study in studies if study["part"] == key])
        ]
        text = environment.get_template("report.rst.j2").render(parts=parts, studies=studies)
        if not self._run.gaps and (unshown := set(self._run.captions) - self._shown):
            raise ValueError(f"no template shows the figures {sorted(unshown)}")
        return text

    def _read(self, name: str) -> Any:
        return yaml.safe_load((self._sources / name).read_bytes())

    def _study(self, environment: Environment, name: str) -> dict[str, Any]:
        """Its outline, and the macros of its text, to which its derived.py is `derived`."""
        module = f"noisefit.studies.{name}.derived"
        helpers = (
            {"derived": import_module(module)} if module_files(module)[-1].stem == "derived" else {}
        )
        file, outline = f"{name}/text.rst.j2", self._read(f"{name}/outline.yaml")
        text = cache(lambda: environment.get_template(file).make_module(helpers))
        if not self._run.gaps:
            return outline | vars(text())
        # The text reads its tables when it is loaded, so that too may fail.
        tree = environment.parse((self._sources / file).read_text("utf-8"))
        macros = [node.name for node in tree.find_all(nodes.Macro)]
        return outline | {macro: partial(self._if_possible, name, text, macro) for macro in macros}

    def _if_possible(self, study: str, text: Callable[[], Any], macro: str, *dataset: Any) -> str:
        """A part of a study's text, or else a word on why not and the figures that it has."""
        try:
            return getattr(text(), macro)(*dataset)
        except InputError as error:
            why = str(error)
        except Exception as error:  # An absent column shows as any of several.
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            why = f"the run's tables lack what it needs ({cause})"
        word = f"The text of {study} is left out: {why}."
        print(word)
        if macro not in ("body", "own"):
            return ""
        own = [f"_{key}" for key, described in self._datasets.items() if described["own"]]
        wanted = f"_{dataset[0]['id']}" if dataset else ""
        figures = [
            self._figure(name)
            for name, owner in (self._run.gaps.studies if self._run.gaps else {}).items()
            if owner == study and next(filter(name.endswith, own), "") == wanted
        ]
        return "\n\n".join([escaped(word), *figures])

    def _environment(self) -> Environment:
        environment = Environment(
            loader=FileSystemLoader(self._sources),
            undefined=StrictUndefined,
            finalize=lambda value: value if isinstance(value, Undefined) else escaped(value),
            trim_blocks=True,
            lstrip_blocks=True,
            extensions=["jinja2.ext.do"],
        )
        run = self._run
        environment.filters |= {
            "capital": lambda text: text[:1].upper() + text[1:],
            "escaped": escaped,
            "label": label_of,
            "listed": markup.listed,
            "markup": Markup,
            "number": markup.number,
            "percent": markup.percent,
            "significant": markup.significant,
            "unquoted": lambda message: re.sub(r"`(\w+)`", r"“\1”", message),
        }
        environment.globals |= {
            "aside": markup.aside,
            "cite": self._cite,
            "by_text": ledger.by_text,
            "claims": ledger.beside_published(
                load_table(run.declared("claims.csv")), run.published
            ),
            "config": run.config,
            "datasets": self._datasets,
            "figure": self._figure,
            "figures": run.captions,
            "full_reference": lambda key: self._references[key]["full"],
            "gpu_rules": ledger.gpu_rules,
            "strong": markup.strong,
            "tally": ledger.tally,
            "gaps": run.gaps,
            "has_table": lambda name: f"{run.folder.as_posix()}/tables/{name}.csv" in run.inputs,
            "heading": markup.heading,
            "interval": markup.interval,
            "omit_figures": lambda *names: self._shown.update(names),
            "provenance": run.provenance,
            "read_json": lambda name: load_json(run.declared(name)),
            "read_table": self._read_table,
            "references": self._cited_references,
            "run_folder": Markup(run.folder.as_posix()),
            "table": markup.table,
        }
        return environment

    def _read_table(self, name: str) -> pd.DataFrame:
        return load_table(self._run.declared(f"tables/{name}.csv"))

    def _figure(self, name: str) -> Markup:
        self._shown.add(name)
        caption = self._run.captions[name]
        description = " ".join(caption.split()).split(". ")[0].removesuffix(".")
        if self._run.gaps and (why := self._run.gaps.figures.get(name)):
            word = f"The figure {name} is left out: {why}. Its subject: {description}."
            return Markup(markup.aside(word) + "\n")
        folder = self._run.folder.as_posix()
        command = f"noisefit run --configfile {folder}/config.yaml -f {folder}/figures/{name}.svg"
        if self._run.gaps:
            command = f"noisefit redraw {self._run.folder.name} {name}"
        body = f":alt: {description}\n:width: 100%\n\n{caption.strip()}\n\n``{command}``\n"
        return Markup(f".. figure:: {self._image(name)}\n{textwrap.indent(body, '   ')}")

    def _cite(self, key: str) -> Markup:
        self._cited.add(key)
        return Markup(f"`{self._references[key]['short']} <ref-{key}_>`__")

    def _cited_references(self) -> list[tuple[str, str]]:
        cited = [(key, self._references[key]["full"]) for key in self._cited]
        return sorted(cited, key=lambda reference: reference[1])
