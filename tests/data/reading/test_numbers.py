import numpy as np
import pytest
from numpy.testing import assert_array_equal


def table(*cells, separator=";"):
    rows = [f'2024-01-{day:02}{separator}"{cell}"' for day, cell in enumerate(cells, 1)]
    return "\n".join([f"date{separator}value", *rows])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1’234.5", 1234.5),
        ("12,34,567.5", 1234567.5),
        ("1,234,567", 1234567),
        ("1.234.567", 1234567),
        ("0,123", 0.123),
        ("1234,567", 1234.567),
        (".5", 0.5),
        ("+5", 5),
        ("−2.5", -2.5),
        ("(1,200.50)", -1200.5),
        ("2,5-", -2.5),
        ("-$2.50", -2.5),
        ("$-2.50", -2.5),
        ("($2.50)", -2.5),
        ("R$ 2,50", 2.5),
        ("2,50 €", 2.5),
        ("USD 2.50", 2.5),
        ("2,50 $US", 2.5),
        ("2,5E-3", 0.0025),
        ("1.5D+02", 150),
        ("１２．５", 12.5),
        ("0.1234567890123456789", 0.1234567890123456789),
    ],
)
def test_forms(read, cell, value):
    assert read(table(7, cell, 8)).series.tolist() == [7, value, 8]


@pytest.mark.parametrize(
    "mark", ["", " ", "NA", "n/a", "NaN", "null", "None", ".", "..", "-", "–", "#N/A", "#DIV/0!"]
)
def test_marks_for_a_missing_value(read, mark):
    reading = read(table(mark, 1, mark, 2, mark))
    assert_array_equal(reading.series, [np.nan, 1, np.nan, 2, np.nan])
    assert (reading.summary()["rows"], reading.summary()["missing"]) == (2, 3)
    assert reading.summary()["first"] == {"time": "2024-01-02", "value": 1}


@pytest.mark.parametrize(
    "cell",
    ["abc", "inf", "1e999", "<0.5", "1.2M", "1,23,4", "1 2", "--5", "(-5)", "(5", "12²", "5%"],
)
def test_what_is_no_number_is_refused_with_its_line(refusal, cell):
    message = refusal(table(1, 2, cell, 4))
    assert message.startswith("Line 2 has" if cell == "5%" else f'Line 4 has "{cell}"')


def test_one_cell_settles_the_column(read):
    assert read(table("1,234", "5,678", "2,5")).series.tolist() == [1.234, 5.678, 2.5]
    assert read(table("1,234", "5,678", "2.5")).series.tolist() == [1234, 5678, 2.5]


def test_another_column_settles_it_too(read):
    text = "date;volume;price\n2024-01-02;1.234;7,5\n2024-01-03;987;7,25\n"
    assert read(text, "volume").series.tolist() == [1234, 987]


@pytest.mark.parametrize(
    "text",
    [
        table("1,234", "5,678"),
        table("1,234", "5,678", separator=","),
        table("1.234", "5.678"),
        table("1.234", "987", separator="\t"),
    ],
)
def test_decimals_or_thousands_is_asked(read, refusal, text):
    message = refusal(text)
    assert message.startswith("Line 2")
    assert "`decimal`" in message
    assert {read(text, decimal=mark).series.iloc[0] for mark in ".,"} == {1.234, 1234}


@pytest.mark.parametrize("separator", ",\t")
def test_three_decimals_are_everyday_data(read, separator):
    assert read(table("1.234", "5.678", separator=separator)).series.tolist() == [1.234, 5.678]


def test_mixed_marks_and_units_are_refused(refusal):
    assert refusal(table("1.5", "2,5", "3.5")).startswith('Line 3 has "2,5"')
    assert refusal(table("$1.5", "€2.5")).startswith('Line 3 has "€2.5"')
    assert "`decimal`" in refusal(table("1.5", "2.5"), decimal=",")


def test_changes_of_form_are_told(read):
    percent = read(table("1.5%", "-2%"))
    assert percent.series.tolist() == [1.5, -2]
    assert any("1.5% is 1.5" in note for note in percent.describe())
    assert any("-999" in note for note in read(table(1, -999, 2)).describe())
    assert not any("-999" in note for note in read(table(-900, -999, 2)).describe())


def test_a_column_with_no_values(refusal):
    assert "no values" in refusal("date,a,b\n2024-01-02,,1\n2024-01-03,NA,2\n", "a")
