"""The files of a search, as TREC and BEIR have them: documents, queries, judgments and runs."""

import re

from esa_lucene.base.errors import InputError
from esa_lucene.files.reading import read_text
from esa_lucene.files.streams import PathName

Judgments = dict[str, dict[str, int]]
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# A query, an ignored field, a document, an ignored rank, a score, the run's name and perhaps more.
_HIT = re.compile(rf"(\S+)\s+\S+\s+(\S+)\s+(\S+)\s+({_NUMBER}|-?(?i:inf|infinity))\s+\S.*")
_TREC_JUDGMENT = re.compile(rf"\S+\s+(?:Q0|{_NUMBER})\s+\S+\s+\S+")


def read_trec(text: str) -> dict[str, str]:
    """The titles of `<top>` queries, or the text of `<DOC>` documents, by their ids."""
    records = {}
    for record in re.split(r"(?i)<(?:top|doc)>", text)[1:]:
        found = re.search(r"(?i)<(?:num|docno)>\s*(?:number:)?\s*([^\s<]+)", record)
        title = re.search(r"(?i)<num>[\s\S]*?<title>\s*(?:topic:)?([^<]*)", record)
        if not found:
            raise InputError(f"A TREC record has no <num> or <DOCNO>: {record.strip()[:60]!r}.")
        words = title[1] if title else re.sub(r"<[^<>]*>", " ", record[found.end() :])
        records[found[1]] = " ".join(words.split())
    return records


def read_judgments(path: PathName) -> Judgments:
    """TREC's rows of query, 0, document and grade; or BEIR's, which have a header and no 0."""
    judgments: Judgments = {}
    lines = _data_lines(read_text(path))
    has_header = bool(lines) and not re.search(r"\d$", lines[0][1])
    for at, line in lines[has_header:]:
        # TREC's fields are apart by any white space, but between BEIR's tabs an id may hold some.
        by_tabs = line.count("\t") in (2, 3) and (has_header or not _TREC_JUDGMENT.fullmatch(line))
        if by_tabs:
            cells = [cell.strip() for cell in line.split("\t")]
        else:
            cells = line.split() if _TREC_JUDGMENT.fullmatch(line) else re.split(r"[\s,;]+", line)
        if len(cells) not in (3, 4) or not re.fullmatch(r"-?\d+(\.0*)?", cells[-1]):
            raise InputError(f"{path}, line {at:,}: give a query, a document and a whole grade.")
        judgments.setdefault(cells[0], {})[cells[-2]] = int(float(cells[-1]))
    return judgments


def is_run(text: str) -> bool:
    """Whether a text starts as a TREC run does. Most say Q0, but trec_eval takes any word there."""
    lines = [line for _, line in _data_lines("\n".join(text.split("\n", 100)[:100]))]
    if lines and lines[0].split()[1:2] == ["Q0"]:
        return True
    return bool(lines) and all((hit := _HIT.fullmatch(line)) and hit[3].isdigit() for line in lines)


def read_run(text: str, path: PathName) -> dict[str, dict[str, float]]:
    """The scores of each query's documents in the text of a TREC run."""
    run: dict[str, dict[str, float]] = {}
    for at, line in _data_lines(text):
        if not (hit := _HIT.fullmatch(line)):
            raise InputError(
                f"{path}, line {at:,} is not of a TREC run. Give six columns: a query, Q0, a "
                "document, a rank, a score and the run's name."
            )
        run.setdefault(hit[1], {})[hit[2]] = float(hit[4])
    return run


def _data_lines(text: str) -> list[tuple[int, str]]:
    """The lines with their numbers, but for blank ones and comments."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(at, line) for at, line in lines if line and not line.startswith("#")]
