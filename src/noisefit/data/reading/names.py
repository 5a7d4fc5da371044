"""Headers: comparing them, and the everyday words for a column of times.

The words are hints. Written dates are recognised under any header, or none.
"""

import re
import unicodedata

DATE = "date|datum|fecha|data|дата|日期|交易日期|日付|年月日|날짜|일자|datetime"
YEAR = "year|yr|jahr|année|annee|año|ano|anno|jaar|år|rok|год|年|年份|年度|연도"
MONTH = "month|mon|mo|monat|mois|mes|mês|mese|maand|месяц|月|月份"
DAY = "day|tag|jour|día|dia|giorno|dag|день|日"
HOUR = "hour|hr|stunde|heure|hora|时|時"
MINUTE = "minute|min|分"
UNIX = "timestamp|ts|unix|unixtime|unix time|epoch"
CYCLIC = f"{MONTH}|{DAY}|{HOUR}|week|quarter|period"
TIME = (
    f"{DATE}|{YEAR}|{CYCLIC}|{UNIX}|time|t|times|days|years|step|seconds"
    "|zeit|uhrzeit|zeitpunkt|temps|tiempo|tempo|tijd|время|时间|時間|時刻|시간"
)
ENDS_IN_TIME = ".*(?:time|timestamp|date|datum)"
COUNTER = r"|index|idx|i|n|no|nr|id|row|obs|#|unnamed: 0|序号"


def folded(header: str) -> str:
    """The form in which headers are compared: no case, no spare spaces."""
    return " ".join(unicodedata.normalize("NFKC", header).casefold().split())


def leading_name(header: str) -> str:
    """Folded, and without a unit or a second name: "close" for "Close/Last" and "Close (USD)"."""
    return re.split(r"[(\[/]", folded(header))[0].strip()


def is_named(header: str, words: str) -> bool:
    """Whether `header` is one of `words`, perhaps in brackets or with a unit: "Time (s)"."""
    bare = folded(header).strip("<>").replace("_", " ")
    unit = r"(?: ?[(\[/].*| (?:s|ms|sec|utc|gmt|local))?"
    return re.fullmatch(rf"(?:(?:trade|trading|observation) ?)?(?:{words}){unit}", bare) is not None
