import pandas as pd
import pytest

PRICES = "Date, Open ,收盘,Ticker\n2024-01-03,1.5,2.5,A\n2024-01-02,3.5,4.5,A\n"


@pytest.mark.parametrize("column", ["open", " OPEN ", 2, "2"])
def test_a_column_by_header_or_position(read, column):
    series = read(PRICES, column, "DATE").series
    assert (series.name, series.index.name, series.tolist()) == ("Open", "Date", [3.5, 1.5])


def test_several_columns_of_numbers_are_listed(refusal):
    message = refusal(PRICES)
    assert '2 "Open" and 3 "收盘"' in message
    assert "`column`" in message


@pytest.mark.parametrize("column", ["Close", 0, 5, -1])
def test_an_unknown_column_lists_the_headers_and_the_encoding(refusal, column):
    message = refusal(PRICES, column)
    assert '1 "Date", 2 "Open", 3 "收盘" and 4 "Ticker"' in message
    assert "encoding utf-8" in message
    assert "`encoding`" in message


def test_the_wrong_kind_of_column(refusal):
    assert refusal(PRICES, "Ticker").startswith('Line 2 has "A"')
    assert refusal(PRICES, "Open", "Ticker").startswith('Line 2 has "A"')
    assert "both name" in refusal(PRICES, "Open", 2)
    assert "`time`" in refusal(PRICES, "Open", "when")


def test_repeated_headers(read, refusal):
    text = "date,x,X,y,y\n2024-01-02,1,2,3,4\n"
    assert read(text, "X").series.tolist() == [2]
    assert "position" in refusal(text, "y")


def test_no_time_column_on_request(read):
    series = read(PRICES, "Open", "none").series
    assert series.tolist() == [1.5, 3.5]
    assert isinstance(series.index, pd.RangeIndex)


def test_the_first_of_several_time_columns(read):
    text = "from,to,unix,x\n2024-01-02,2024-01-03,1704153600,5\n"
    assert read(text).series.index.name == "from"
    assert any('"to"' in note and "`time`" in note for note in read(text).describe())
    assert read(text, time="to").series.index[0] == pd.Timestamp("2024-01-03")


def test_a_falling_or_growing_quantity_is_not_time(read, refusal):
    text = "stock,sales\n90,1\n71,5\n70,2\n42,7\n11,3\n9,4\n"
    assert "`column`" in refusal(text)
    assert read(text, "sales").series.tolist() == [1, 5, 2, 7, 3, 4]


def test_numbers_headed_like_a_time_do_not_shuffle_the_rows(read):
    assert read("month,x\n11,1\n12,2\n1,3\n2,4\n", "x").series.tolist() == [1, 2, 3, 4]
    assert read("lap,time\n1,61.5\n2,59.5\n3,60.25\n").series.tolist() == [61.5, 59.5, 60.25]
    assert read("time,x\n0.3,1\n0.1,2\n0.9,3\n").series.tolist() == [2, 1, 3]


def test_large_values_are_not_unix_times(read, refusal):
    text = "gdp,debt\n1709337600,1\n1809337611,5\n2009337622,2\n"
    assert "`column`" in refusal(text)
    assert read("when,x\n1709337600,1\n1709337660,5\n1709337720,2\n").series.index[0].year == 2024
    assert "`column`" in refusal("year,gdp,debt\n2001,1709337600,1\n2002,1809337600,5\n")


def test_simulated_paths(read, refusal):
    paths = pd.DataFrame({f"path_{k}": [0.0, k / 7, -k * 1e-9] for k in range(1, 301)})
    text = paths.set_axis(pd.Index([0, 0.5, 1], name="time")).to_csv()
    assert read(text, "path_200").series.to_dict() == {0: 0, 0.5: 200 / 7, 1: -200 * 1e-9}
    assert "260 more" in refusal(text)
    assert read("time,path_1\n0.0,0.0\n0.5,1.234\n1.0,-2.125\n").series.iloc[1] == 1.234


def test_users_text_cannot_pass_for_an_option_or_a_terminal_code(read, refusal):
    name = "S&P_500 <b> 100% $x$ =1+1"
    assert read(f"date,{name}\n2024-01-02,1\n", name).series.name == name
    message = refusal("date,`time` \x1b[31m,b\n2024-01-02,1,2\n", encoding="utf-8")
    assert message.count("`") == 2
    assert "\x1b" not in message


def test_an_absent_stock_code_is_not_taken_for_a_position(read):
    with pytest.raises(ValueError, match="000003"):
        read("date,000001,000002\n2020-01-01,1,2\n2020-01-02,3,4\n", "000003")


def test_a_header_is_found_without_its_unit_or_second_name(read, refusal):
    text = "date,Close/Last,Flow [m3/s],Flow (l/s),Open interest\n2024-01-02,1,2,3,4\n"
    assert read(text, "close").series.name == "Close/Last"
    assert "the columns are" in refusal(text, "flow")
    assert "the columns are" in refusal(text, "open")


def test_an_empty_column_is_named(refusal):
    assert 'no values in column "x"' in refusal("date,x\n2024-01-02,\n2024-01-03,\n")


def test_day_numbers_under_another_header_get_a_hint(read):
    reading = read("timestamp,x\n45000.25,1\n45000.5,2\n")
    assert list(reading.series.index) == [45000.25, 45000.5]
    assert 'head their column "date"' in " ".join(reading.describe())
