"""Readers for the benchmarks and runs whose files are not plain tables."""

import io
import itertools
import math
import re
from pathlib import Path

from esa_lucene.base.errors import InputError
from esa_lucene.files.reading import read_text
from esa_lucene.files.streams import PathName

RatedPair = tuple[str, str, float]
Judgments = dict[str, dict[str, int]]


def read_sts(texts: Path, ratings: Path) -> list[RatedPair]:
    """Two texts a line in one file, their rating in another. Quotation marks are plain text."""
    pairs, rated = _rows(texts, columns=2), _rows(ratings, columns=1)
    if len(pairs) != len(rated):
        raise InputError(
            f"{texts} has {len(pairs):,} pairs but {ratings} has {len(rated):,} ratings. "
            "Restore the published files."
        )
    return [
        (pair[0], pair[1], _rating(cells[0], ratings, line))
        for (_, pair), (line, cells) in zip(pairs, rated, strict=True)
    ]


def read_lee(texts: Path, matrix: Path) -> list[RatedPair]:
    """A Latin-1 document a line, and a matrix of which only the upper triangle is filled."""
    documents = [line.strip() for line in texts.read_text("latin-1").split("\n") if line.strip()]
    rows = _rows(matrix, columns=len(documents))
    if len(rows) != len(documents):
        raise InputError(
            f"{texts} has {len(documents):,} documents but {matrix} has {len(rows):,} rows. "
            "Restore the published files."
        )
    return [
        (documents[a], documents[b], _rating(rows[a][1][b], matrix, rows[a][0]))
        for a, b in itertools.combinations(range(len(documents)), 2)
    ]


def read_smart(path: Path, fields: str) -> dict[str, str]:
    """The `.I` records of the classic collections, as the text of some of their fields."""
    records = {}
    for record in re.split(r"(?m)^\.I +", read_text(path))[1:]:
        number, *parts = re.split(r"(?m)^\.([A-Z]) *$", record)
        texts = (text for name, text in zip(parts[::2], parts[1::2], strict=True) if name in fields)
        records[number.strip()] = " ".join(" ".join(texts).split())
    return records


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
    rows = [(at, line) for at, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    for at, line in rows:
        cells = line.strip().split("\t") if "\t" in line else re.split(r"[\s,;]+", line.strip())
        if len(cells) in (3, 4) and re.fullmatch(r"-?\d+(\.0*)?", cells[-1]):
            judgments.setdefault(cells[0], {})[cells[-2]] = int(float(cells[-1]))
        elif at != rows[0][0]:
            raise InputError(f"{path}, line {at:,}: give a query, a document and a whole grade.")
    return judgments


def read_run(text: str, path: PathName) -> dict[str, dict[str, float]]:
    import ir_measures

    run: dict[str, dict[str, float]] = {}
    try:
        for hit in ir_measures.read_trec_run(io.StringIO(text)):
            run.setdefault(hit.query_id, {})[hit.doc_id] = hit.score
    except ValueError as error:
        raise InputError(f"{path} is not a TREC run of six columns ({error}).") from error
    return run


def _rows(path: Path, columns: int) -> list[tuple[int, list[str]]]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Restore the published file.") from error
    rows = [(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    for number, cells in rows:
        if len(cells) < columns:
            raise InputError(
                f"{path}, line {number}: expected {columns} tab-separated columns, found "
                f"{len(cells)}. Restore the published file."
            )
    return rows


def _rating(cell: str, path: Path, line: int) -> float:
    try:
        if math.isfinite(rating := float(cell)):
            return rating
    except ValueError:
        pass
    raise InputError(f"{path}, line {line}: {cell!r:.40} is no rating. Restore the published file.")
