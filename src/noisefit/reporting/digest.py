"""The report's findings, verdicts and tables as one Markdown page, without its prose or figures."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from docutils import nodes
from docutils.core import publish_doctree

from noisefit.reporting.document import DOCUTILS_SETTINGS, Document, Run
from noisefit.reporting.markup import listed

_KEPT_WHOLE = {"findings", "what to use when"}
_ACTIVE = re.compile(r"([\\`*_\[\]<>|&$~#])")


def markdown_digest(run: Run, sources: Path, changes: dict[str, Any], left_out: list[str]) -> str:
    """`changes` are the settings that differ from the preset, and `left_out` the other studies."""
    source = Document(run, sources, image=lambda name: name).source()
    tree = publish_doctree(source, settings_overrides=DOCUTILS_SETTINGS)
    sections = [child for child in tree.children if isinstance(child, nodes.section)]
    blocks = [*_opening(run, changes, left_out)]
    for section in sections:
        if content := list(_results_in(section)):
            blocks += [f"## {_inline(section[0])}", *content]
    return "\n\n".join(blocks) + "\n"


def _opening(run: Run, changes: dict[str, Any], left_out: list[str]) -> Iterator[str]:
    provenance = run.provenance
    yield f"# Results of the {run.config['preset']} preset"
    yield (
        "The rule `write_results` made this page from one run's report, which also has the "
        "figures and explains each table. The command was"
    )
    yield "```sh\nnoisefit run --configfile settings.yaml docs/results.md\n```"
    yield "with these changes to the preset in `settings.yaml`:"
    settings = yaml.safe_dump(changes, sort_keys=False, default_flow_style=None, width=96)
    yield "\n".join(f"    {line}" for line in settings.splitlines())
    if provenance["machines"]:
        shown = {"python", "numpy", "torch", "jax"} & provenance["versions"].keys()
        versions = [f"{name} {listed(provenance['versions'][name])}" for name in sorted(shown)]
        yield _plain(f"It ran on {'; and '.join(provenance['machines'])}, with {listed(versions)}.")
    by_device: dict[str, list[str]] = {}
    for rule in provenance["rules"]:
        for device in set(rule["devices"]) - {"CPU", "not recorded"}:
            by_device.setdefault(device, []).append(f"`{rule['rule']}`")
    for device, rules in by_device.items():
        yield f"These rules used the GPU, {_plain(device)}: {listed(sorted(rules))}."
    if not by_device:
        yield "No rule used a GPU."
        if resized := [f"`{name}`" for name in run.config["studies"] if name in changes]:
            yield f"The preset's own sizes await a GPU or a cluster for {listed(resized)}."
    if left_out:
        yield f"This run left out the studies {listed(f'`{name}`' for name in left_out)}."


def _results_in(section: nodes.section) -> Iterator[str]:
    """Lists hold findings and failures. Of the prose, only the ledger's count is kept."""
    if "provenance" in section["names"]:
        return
    if "claims" in section["names"]:
        yield _inline(next(section.findall(nodes.paragraph)))
    whole = bool(_KEPT_WHOLE & set(section["names"]))
    for node in section.findall(nodes.Element, include_self=False):
        if isinstance(node, nodes.section) and whole:
            yield f"### {_inline(node[0])}"
        elif isinstance(node, nodes.table):
            yield from _table(node)
        elif isinstance(node, nodes.bullet_list) and not isinstance(node.parent, nodes.topic):
            items = [f"- {_inline(item)}" for item in node.children]
            if whole or any("**Failed" in item for item in items):
                yield "\n".join(items)


def _table(table: nodes.table) -> Iterator[str]:
    header, *rows = ([_inline(cell) for cell in row] for row in table.findall(nodes.row))
    yield _inline(table[0])
    yield "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _inline(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return _plain(node.astext())
    if isinstance(node, nodes.math):
        return f"${' '.join(node.astext().split())}$"
    parts = map(_inline, node.children)
    if isinstance(node, nodes.literal | nodes.literal_block):
        return f"<code>{''.join(parts)}</code>"
    if isinstance(node, nodes.entry | nodes.list_item):
        return "<br>".join(parts)
    return f"**{''.join(parts)}**" if isinstance(node, nodes.strong) else "".join(parts)


def _plain(text: str) -> str:
    return _ACTIVE.sub(r"\\\1", text.replace("\n", " "))
