"""Which Wikipedia articles are no concepts, and why."""

import re
from collections import defaultdict
from collections.abc import Sequence

from esa_lucene.sources.page import Page

_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_YEAR = "[12][0-9]{3}"
_TITLE_RULES = {
    # As the paper's programs have it: "Listeria" and "Windows 2000" go too.
    "paper": re.compile(
        rf"(?P<list>^list)|(?P<number>^[0-9]+\Z|{_YEAR})|(?P<disambiguation>\(disambiguation\))",
        re.IGNORECASE | re.ASCII,
    ),
    "none": re.compile(r"(?P<disambiguation>\(disambiguation\))"),
    "years": re.compile(
        r"(?P<disambiguation>\(disambiguation\))"
        rf"|(?P<number>^(?:[0-9]{{1,4}}(?: BCE?)?|{_YEAR} in .+)\Z)"
    ),
    "calendar and lists": re.compile(
        r"(?P<list>^Lists? of )|(?P<disambiguation>\(disambiguation\))"
        rf"|(?P<number>^(?:[0-9]{{1,4}}s?(?: BCE?)?|(?:{_MONTH}) [0-9]+|{_YEAR} in .+)\Z)"
    ),
    # In any language. `numbered_series` finds its years and days.
    "series and lists": re.compile(
        r"(?P<list>^(?:Lists? of|Liste (?:de[rs]?|von|du|over|af)|L?[Ll]ista (?:d[aeio]s?|över)"
        r"|Lijst van|Seznam|Daftar|Danh sách|Список|Спіс|قائمة|فهرست) "
        r"|(?:一覧|列表| 목록| listesi)\Z)"
        r"|(?P<disambiguation>\(disambiguation\))|(?P<number>^\d{1,4}\Z)"
    ),
}
NUMBERED = "number or date title"
_NUMBER, _LONGEST_PATTERN, _FEWEST_IN_A_SERIES = re.compile(r"(\d+)(?!.*\d)"), 30, 25
_REASONS = {
    "list": "list title",
    "number": NUMBERED,
    "disambiguation": "disambiguation page",
}


def reason_to_drop(page: Page, title_filter: str) -> str | None:
    if match := _TITLE_RULES[title_filter].search(page.title):
        return _REASONS[str(match.lastgroup)]
    if page.disambiguation and title_filter != "paper":
        return _REASONS["disambiguation"]
    return None


def numbered_series(titles: Sequence[str]) -> list[int]:
    """The places of the titles that differ from many others only in a running number, as days,
    years and decades do in any language: "3 de mayo", "1984年", "Années 1920"."""
    series: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for place, title in enumerate(titles):
        if len(title) <= _LONGEST_PATTERN and len(parts := _NUMBER.split(title)) == 3:
            series[parts[0], parts[2]][place] = int(parts[1])
    found = []
    for members in series.values():
        numbers = set(members.values())
        if sum(n + 1 in numbers or n + 10 in numbers for n in numbers) >= _FEWEST_IN_A_SERIES:
            found += list(members)
    return sorted(found)
