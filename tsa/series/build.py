"""Builds a TSA model: a time series for every concept of a repository."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene import InputError, StoreError, language_code, start_java
from esa_lucene.base import digest, log
from esa_lucene.files import PathName, ReadOptions, SourceFiles
from esa_lucene.kernels import compile_kernels
from tsa.series import stored
from tsa.series.counting import count_documents, count_ngrams
from tsa.series.repositories import ConceptRepository, ESAConcepts, as_repository
from tsa.series.span import BINS, first_days
from tsa.series.stored import MODEL_STORE, StoredModel
from tsa.settings import TemporalScoring
from tsa.sources.documents import DatedDocuments
from tsa.sources.ngrams import holds_ngrams

_MODULES_WITH_KERNELS = ("tsa.measures.aligning", "tsa.explore.scanning")


def build_model(
    sources: Any,
    concepts: ConceptRepository | PathName,
    out: PathName,
    *,
    bin: str | None = None,
    date_order: str | None = None,
    language: str | None = None,
    columns: str | Mapping[str, str | int] | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    replace: bool = True,
) -> StoredModel:
    """Build a TSA model in the folder `out` from dated text, and return it.

    `sources` are files, folders or a data frame. `concepts` is an `ESA`, its folder, or a
    repository of your own. `bin` defaults to the finest of day, month and year that the dates give.
    Without `replace`, a model in `out` that was made from anything else is left alone. The other
    keywords are the options of `tsa build`.
    """
    if bin not in (None, *BINS):
        raise InputError(f"There is no bin {bin!r}. Choose from: {', '.join(BINS)}.")
    out = Path(out).expanduser().absolute()
    is_frame, options = hasattr(sources, "columns"), ReadOptions(columns, encoding)
    files = (
        SourceFiles.of_frame(sources) if is_frame else SourceFiles(sources, encoding, again=True)
    )
    files.check_outside(out)
    documents = DatedDocuments(files, options, date_order, skip_bad)
    start_java()
    if isinstance(concepts, str | os.PathLike):
        concepts = ESAConcepts(concepts)
    repository = as_repository(concepts)
    files.language = language = language_code(language or repository.language)
    tie = stored.describe_repository(repository, out)

    def key_of(corpus: str, version: int = MODEL_STORE.version) -> str:
        chosen = [bin, date_order, language, skip_bad, *filter(None, (columns, encoding))]
        return digest([version, tie["fingerprint"], corpus, *chosen])

    key = key_of(corpus := files.fingerprint())
    there = MODEL_STORE.open(out) if not replace and MODEL_STORE.stamp(out) else None
    if there and there.key != key_of(corpus, there.format_version):
        raise StoreError(f"{out} holds another model, so it was left alone. Choose another --out.")
    ngrams = holds_ngrams(files)
    with MODEL_STORE.staging(out, key) as staging:
        staging.start_over()
        titles, data = repository.titles(), staging.data
        if ngrams:
            counted = count_ngrams(files, titles, language, bin, documents.tally)
        else:
            counted = count_documents(documents, titles, language, bin, data / stored.TEXTS)
        series = counted.series
        appearances = np.append(counted.documents, 0)[counted.rows]
        if not appearances.any():
            raise InputError(
                "No concept's title appears in the dated text. Check that the concepts have "
                "titles, in the language of the text."
            )
        usable = int(np.count_nonzero(appearances >= TemporalScoring().minimum_documents))
        if len(series.bins) < 3:
            log.warning("With %d bins, series say next to nothing of time.", len(series.bins))
        series.save(data / stored.DATED)
        counted.shuffled.save(data / stored.SHUFFLED)
        np.save(data / stored.ROWS, counted.rows)
        np.save(data / stored.DOCUMENTS, counted.documents)
        (data / stored.NAMES).write_text(json.dumps(counted.names), encoding="ascii")
        first, last = map(str, first_days(series.bins[[0, -1]], series.unit))
        staging.key = key_of(files.fingerprint_read)
        staging.details = {
            "concepts": tie | {"count": len(titles), "usable": usable},
            "sources": [source.name for source in files.files],
            "fingerprint": files.fingerprint_read,
            "ngrams": ngrams,
            "language": language,
            "bin": series.unit,
            "bins": len(series.bins),
            "missing_bins": int(np.ptp(series.bins)) + 1 - len(series.bins),
            "first": first,
            "last": last,
            "records": counted.records | {"unreadable": documents.tally.left_out["unreadable"]},
        }
    compile_kernels(*_MODULES_WITH_KERNELS)
    return StoredModel(out)
