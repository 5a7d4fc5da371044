"""The report's templates pick results and format them. They compute none."""

import re

import pytest
from jinja2 import Environment, nodes

from noisefit.pipeline.locations import REPORT_SOURCES

STATISTICS = {"mean", "median", "std", "var", "sum", "corr", "quantile", "eval", "agg", "apply"}
ARITHMETIC = (nodes.Sub, nodes.Div, nodes.FloorDiv, nodes.Pow)


def computations(source):
    tree = Environment(extensions=["jinja2.ext.do"]).parse(source)
    calls = [call.node for call in tree.find_all(nodes.Call)]
    found = [node for node in calls if getattr(node, "attr", None) in STATISTICS]
    found += [node for node in tree.find_all(nodes.Filter) if node.name == "sum"]
    # Less a constant is a place in a list.
    found += [
        node
        for node in tree.find_all(ARITHMETIC)
        if not (isinstance(node, nodes.Sub) and isinstance(node.right, nodes.Const))
    ]
    return [source.splitlines()[line - 1] for line in sorted({node.lineno for node in found})]


@pytest.mark.parametrize(
    "path", sorted(REPORT_SOURCES.rglob("*.j2")), ids=lambda path: path.parent.name
)
def test_no_template_computes_a_result(path):
    assert computations(path.read_text("utf-8")) == []


def test_the_check_can_fail():
    lines = ["{{ t.x.mean() }}", "{{ t.x / t.y }}", "{{ t.x | sum }}", "{{ t['mean'].max() }}"]
    assert computations("\n".join(lines)) == lines[:3]


def test_notes_reach_the_report_without_their_backticks():
    texts = "".join(path.read_text("utf-8") for path in REPORT_SOURCES.rglob("*.j2"))
    assert set(re.findall(r"{{ note\b.*?}}", texts)) == {"{{ note | unquoted }}"}
