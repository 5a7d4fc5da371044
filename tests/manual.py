"""Reading the manual's examples, and comparing what they print with what a page shows."""

import re
import shlex
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import pytest
from projects import CHECKOUT

from noisefit.cli.main import main

PAGES = {
    page.relative_to(CHECKOUT).as_posix(): page.read_text("utf-8")
    for page in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
}
ANALYSES = ("inspect", "hurst", "fill", "inpaint", "volatility", "simulate")
_NUMBER = r"(\d(?:[\d,]*\d)?(?:\.\d+)?)"


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)
    return [text for language, text in found if language in languages]


def commands(page):
    lines = "".join(blocks(page, "sh", "console")).replace("\\\n", "")
    found = re.findall(r"^(?:\$ )?noisefit (.*)$", lines, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in found]


def programs(page):
    """Its Python blocks. One that starts with a file's name in a comment is saved instead."""
    to_run = []
    for program in blocks(page, "python"):
        if file := re.match(r"# (\w+\.py)\n", program):
            Path(file[1]).write_text(program)
        else:
            to_run.append(program)
    return to_run


def run_examples(page, names):
    """Runs its programs and analyses in this folder, checks the output shown, and returns it."""
    with redirect_stdout(StringIO()) as output:
        for program in programs(page):
            exec(compile(program, page, "exec"), names)
        for words in commands(page):
            if words[0] in ANALYSES:
                assert main(words) == 0, words
    assert not_printed(page, output.getvalue()) == [], output.getvalue()
    return output.getvalue()


def not_printed(page, output):
    """The lines of its `text` and `console` blocks that the output lacks."""
    lines = [line.strip() for line in "".join(blocks(page, "text", "console")).splitlines()]
    shown = [line for line in lines if line not in ("", "...") and not line.startswith("$ ")]
    return [line for line in shown if not _is_printed(line, " ".join(output.split()))]


def _is_printed(line, output):
    """Another processor rounds differently, so decimals may be off by 2% or in their last digit."""
    parts = re.split(_NUMBER, " ".join(line.split()))
    pattern = _NUMBER.join(map(re.escape, parts[::2]))
    return any(
        all(map(_is_close, parts[1::2], found.groups())) for found in re.finditer(pattern, output)
    )


def _is_close(shown, printed):
    if "." not in shown:
        return shown == printed
    digit = 10 ** -len(shown.partition(".")[2])
    expected, found = (float(number.replace(",", "")) for number in (shown, printed))
    return found == pytest.approx(expected, rel=0.02, abs=1.5 * digit)
