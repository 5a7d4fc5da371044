import shutil
import subprocess

import pytest

from noisefit.pipeline.locations import REPORT_SOURCES
from noisefit.reporting.latex import as_latex
from noisefit.reporting.markup import table
from noisefit.reporting.pdf import compile_pdf


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_no_table_is_wider_than_the_page_nor_any_word_than_its_column(tmp_path, capsys):
    tables = [
        table("Many columns", ["Seconds"] * count, [["−1,234.567"] * count])
        for count in (3, 7, 8, 9, 10, 11, 12)
    ]
    tables.append(table("Uneven", ["Model", "Seconds"], [["A name", "0.00078"]], [97, 3]))
    tables.append(table("A user's name", ["Name", "Value"], [["W_" * 60, "1"]]))
    preamble = (REPORT_SOURCES / "preamble.tex").read_text()
    (tmp_path / "tables.tex").write_text(as_latex("\n\n".join(tables), preamble))
    compile_pdf(tmp_path / "tables.tex", tmp_path / "tables.pdf")
    log = capsys.readouterr().out
    assert "Output written" in log
    assert "Overfull" not in log


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_intervals_and_code_can_be_copied_whole_from_the_pdf(tmp_path):
    interval, code = "−0.27 (−0.63 to −0.09)", 'fill_gaps(series, model="kernel_average")'
    narrow = table("Narrow", ["Model", "Change"], [["A name", interval]], [90, 10])
    preamble = (REPORT_SOURCES / "preamble.tex").read_text()
    (tmp_path / "page.tex").write_text(as_latex(f"{narrow}\n\n``{code}``", preamble))
    compile_pdf(tmp_path / "page.tex", tmp_path / "page.pdf")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "page.pdf", "-"], text=True)
    assert interval in text
    assert code in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_short_table_stays_on_one_page(tmp_path):
    tables = [table("Scores", ["Model", "Score"], [["A name", "1"]] * 14)] * 6
    preamble = (REPORT_SOURCES / "preamble.tex").read_text()
    (tmp_path / "tables.tex").write_text(as_latex("\n\n".join(tables), preamble))
    compile_pdf(tmp_path / "tables.tex", tmp_path / "tables.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "tables.pdf", "-"], text=True)
    assert "Table 6" in text
    assert "continued" not in text
