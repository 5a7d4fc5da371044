"""The manual's counterparts of the published figures and tables are all made by the workflow."""

import re

from projects import CHECKOUT, Project

PAGE = (CHECKOUT / "docs/counterparts.md").read_text("utf-8")
ROWS = [line.split(" | ") for line in PAGE.splitlines() if line.startswith("| ")][1:]


def test_each_counterpart_is_an_output_of_the_paper_preset(tmp_path):
    planned = Project(tmp_path).dry_run("--config", "preset=paper")
    outputs = " ".join(re.findall(r"^\s+output: (.*)$", planned, re.MULTILINE))
    names = {name for row in ROWS for name in re.findall(r"`(.*?)`", row[-1])}
    files = {name if name.startswith("tables/") else f"figures/{name}.svg" for name in names}
    assert files
    assert [file for file in files if f"results/paper/{file}" not in outputs] == []


def test_no_numbered_figure_or_table_is_left_out():
    numbered = {
        ("| Tong et al.", "Figure"): range(8, 23),
        ("| Tong et al.", "Table"): [1],
        ("| Noise-to-Process", "Figure"): range(1, 10),
        ("| Noise-to-Process", "Table"): range(1, 4),
    }
    expected = {(text, f"{kind} {n}") for (text, kind), found in numbered.items() for n in found}
    assert expected <= {(row[0], row[1]) for row in ROWS}
