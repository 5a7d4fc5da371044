"""The report as LaTeX that pdflatex sets with its base and recommended packages alone."""

import re
import unicodedata
from pathlib import Path

from docutils import nodes
from docutils.core import publish_string
from docutils.utils.math.unichar2tex import uni2tex_table
from docutils.writers import latex2e

from noisefit.reporting.document import DOCUTILS_SETTINGS, Document, Run
from noisefit.reporting.table_widths import BREAK, fit_to_page

_SETTABLE = re.compile(r"[ -~\n\tßæÆøØœŒłŁ–—‘’“”…£§]")
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"
_SYMBOLS = "−±×·≈≤≥→∞αβγδεζηθκλμνξπρστφχψωΓΔΘΛΣΦΩ"

_TABLE_HEAD, _TABLE_ROW, _LEAST_ROOM, _MOST_ROOM = 0.11, 0.017, 0.17, 0.4  # shares of a page


class _Writer(latex2e.Writer):
    def translate(self) -> None:
        for table in list(self.document.findall(nodes.table)):
            fit_to_page(table)
            room = nodes.raw("", rf"\def\tableroom{{{_room(table):.2f}}}", format="latex")
            table.parent.insert(table.parent.index(table), room)
        super().translate()


def _room(table: nodes.table) -> float:
    """The share of a page that must be free for it to start: all of its height, if it is short."""
    height = _TABLE_HEAD + _TABLE_ROW * len(list(table.findall(nodes.row)))
    return max(height, _LEAST_ROOM) if height <= _MOST_ROOM else _LEAST_ROOM


def latex_report(run: Run, sources: Path) -> str:
    source = Document(run, sources, lambda name: f"figures/{name}.pdf", can_set).source()
    return as_latex(source, (sources / "preamble.tex").read_text("utf-8"))


def as_latex(source: str, preamble: str) -> str:
    settings = {
        "documentoptions": "a4paper,10pt",
        "font_encoding": "",
        "hyperlink_color": "linkcolour",
        "latex_preamble": preamble,
        "legacy_column_widths": False,
        "table_style": ["booktabs"],
        "use_latex_citations": True,
    }
    # docutils would turn some other characters into commands whose fonts may be missing.
    source = re.sub(r"[^\x00-\x7f]", _kept_or_numbered, source)
    text = publish_string(source, writer=_Writer(), settings_overrides=DOCUTILS_SETTINGS | settings)
    # In code docutils draws an underscore as a line, which is lost when the code is copied.
    text = text.decode().replace(r"\underline{~}", r"\_")
    return re.sub(f"[{_SYMBOLS}]", _as_mathematics, text).replace(BREAK, r"\allowbreak{}")


def can_set(text: str) -> bool:
    return all(map(_can_set_character, text))


def _can_set_character(character: str) -> bool:
    if _SETTABLE.match(character) or character in _SYMBOLS:
        return True
    letter, *marks = list(unicodedata.normalize("NFD", character))
    return character < "\u0180" and letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS


def _kept_or_numbered(match: re.Match[str]) -> str:
    return match[0] if _can_set_character(match[0]) else f"[U+{ord(match[0]):04X}]"


def _as_mathematics(match: re.Match[str]) -> str:
    return rf"\ensuremath{{{uni2tex_table[ord(match[0])].strip()}}}"
