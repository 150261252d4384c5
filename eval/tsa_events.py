"""Asks a model of the news about ten well-known events, and checks its bursts and related names.

`tsa_events.json` has each event's day, and the model-labelled names that a reader of the news
would and would not accept. A name that it lacks counts as wrong, and is marked for labelling.
`tsa_years.json` has two events of each year, as patterns for the names that would tell of them.
"""

import argparse
import json
import re
from datetime import date, timedelta
from pathlib import Path

from measuring import Row, write_table

from tsa import TSA

_NAMES, _DAYS_LATE, _ROWS = 5, 14, 10
_AGENCY = re.compile(r"reuters|\bbbc|\bcnn|\bap\b|\bafp|associated press|jazeera|xinhua|guardian")


def missed(patterns: dict[str, str], names: str) -> list[str]:
    events = [event for event, sought in patterns.items() if not re.search(sought, names.lower())]
    return events + ["(A news agency is listed)"] * bool(_AGENCY.search(names.lower()))


def years(tsa: TSA, out: Path) -> None:
    events = json.loads(Path(__file__).with_name("tsa_years.json").read_text("utf-8"))
    rows, in_rows, in_titles = list[Row](), 0, 0
    for year, patterns in events.items():
        bursts = tsa.bursts(top=_ROWS, start=year, end=year)
        titles = "; ".join(burst.title for burst in bursts)
        shown = "; ".join([titles, *(name for burst in bursts for name in burst.also)])
        in_rows, in_titles = (
            in_rows + (not missed(patterns, shown)),
            in_titles + (not missed(patterns, titles)),
        )
        rows.append([year, titles, "; ".join(missed(patterns, shown))])
    note = (
        "Two main events of each year were written down before any row was read, and are "
        f"model-labelled. In {in_rows} of {len(events)} years, the first {_ROWS} rows tell of both "
        "by their titles or by the names beside those, and name no news agency. By the titles "
        f"alone it is {in_titles}. The weights of a story were chosen with these years in view."
    )
    write_table(
        out,
        "The main events of each year",
        note,
        ["Year", "The titles of its rows", "Missed"],
        rows,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=Path("eval/results/tsa/events.md"))
    options = parser.parse_args()
    events = json.loads(Path(__file__).with_name("tsa_events.json").read_text("utf-8"))
    rows, accepted, found, by_chance = list[Row](), 0, 0, 0
    with TSA.open(options.model) as tsa:
        shuffled = tsa.variant(control="shuffled")
        for word, event in events.items():
            names = [related.title for related in tsa.related(word)[:_NAMES]]
            marks = {name.casefold(): " (wrong)" for name in event["rejected"]}
            marks |= {name.casefold(): "" for name in event["accepted"]}
            accepted += sum(marks.get(name.casefold()) == "" for name in names)
            burst, day = next(iter(tsa.bursts(word)), None), date.fromisoformat(event["day"])
            is_it = (
                burst and burst.start <= str(day + timedelta(_DAYS_LATE)) and str(day) <= burst.end
            )
            found += bool(is_it)
            by_chance += len(shuffled.bursts(word)) + len(shuffled.related(word))
            dates = f"{burst.start} to {burst.end}" if burst else "None"
            listed = "; ".join(name + marks.get(name.casefold(), " (no label)") for name in names)
            rows.append([word, event["day"], dates + " (wrong)" * (not is_it), listed])
        years(tsa, options.out)
        recipe = tsa.repository.esa.index.recipe.name if tsa.repository.esa else "own"
    totals = f"{found} of {len(events)}", f"{accepted} of {_NAMES * len(events)}"
    note = (
        f"Written by `eval/tsa_events.py`, on Current Events with the concepts of `{recipe}` on "
        "the stand-in corpus. A burst is "
        f"right if it holds the event's day, or starts within {_DAYS_LATE} days of it. The names "
        "are model-labelled, and a missing one counts as wrong. With shuffled dates, the ten words "
        f"have {by_chance} bursts and related names in all."
    )
    header = ["Word", "The event", "Its first burst", f"Its first {_NAMES} related names"]
    write_table(options.out, "Ten events", note, header, [*rows, ["Right", "", *totals]])


if __name__ == "__main__":
    main()
