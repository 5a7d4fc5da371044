"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex

import pytest
from projects import CHECKOUT

import noisefit
from noisefit.cli.main import main

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
# Other pages' examples read the user's own files.
SELF_CONTAINED = ["README.md", "docs/commands.md", "docs/fractional.md"]


@pytest.mark.parametrize("page", SELF_CONTAINED)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (CHECKOUT / page).read_text("utf-8")
    commands = re.findall(r"^\$ noisefit (.*)$", text, re.MULTILINE)
    programs = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert commands or programs
    for command in commands:
        assert main(shlex.split(command, comments=True)) == 0, command
    exec("\n".join(programs), {})


@pytest.mark.parametrize("name", ["fbm", "mbm", "estimate_hurst"])
def test_docstring_examples(name):
    (example,) = doctest.DocTestFinder().find(getattr(noisefit, name))
    results = doctest.DocTestRunner().run(example)
    assert results.attempted
    assert not results.failed


def test_links():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
