"""Builds a TSA model: a time series for every concept of a repository."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from esa_lucene.analysis import language_code
from esa_lucene.errors import InputError, StoreError
from esa_lucene.files.collection import Collection, source_paths
from esa_lucene.files.streams import BadRecords, PathName
from esa_lucene.progress import log
from tsa import stored
from tsa.bins import BINS, first_days
from tsa.counting import count_documents, count_ngrams
from tsa.repositories import ConceptRepository, ESAConcepts
from tsa.settings import TemporalScoring
from tsa.sources.documents import DatedDocuments
from tsa.sources.ngrams import holds_ngrams
from tsa.stored import MODEL_STORE, StoredModel


def build_model(
    sources: PathName | Iterable[PathName],
    concepts: ConceptRepository | PathName,
    out: PathName,
    *,
    bin: str | None = None,
    date_order: str | None = None,
    language: str | None = None,
    skip_bad: bool = False,
    replace: bool = True,
) -> StoredModel:
    """Count the concepts of a repository, or of an ESA index's folder, in dated text.

    `bin` defaults to the finest of day, month and year that the dates name. Without `replace`, a
    model in `out` that was made from anything else is left alone.
    """
    if bin not in (None, *BINS):
        raise InputError(f"There is no bin {bin!r}. Choose from: {', '.join(BINS)}.")
    out = Path(out).expanduser().absolute()
    files, bad = Collection(source_paths(sources, out)), BadRecords(skip_bad)
    documents = DatedDocuments(files, date_order, bad)
    repository = ESAConcepts(concepts) if isinstance(concepts, str | os.PathLike) else concepts
    own_language = repository.esa.index.language if isinstance(repository, ESAConcepts) else "en"
    language = language_code(language or own_language)
    tie, corpus = stored.describe_repository(repository, out), files.fingerprint()
    inputs = [MODEL_STORE.version, tie["fingerprint"], corpus, bin, date_order, language, skip_bad]
    key = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
    if not replace and (out / MODEL_STORE.manifest).exists() and MODEL_STORE.open(out).key != key:
        raise StoreError(f"{out} holds another model, so it was left alone. Choose another --out.")
    ngrams = holds_ngrams(files)
    with MODEL_STORE.staging(out, key) as staging:
        titles, data = repository.titles(), staging.data
        if ngrams:
            counted = count_ngrams(files, titles, language, bin, bad)
        else:
            counted = count_documents(documents, titles, language, bin, data)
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
        staging.details = {
            "concepts": tie | {"count": len(titles), "usable": usable},
            "sources": [name for _, name in files.files],
            "fingerprint": corpus,
            "ngrams": ngrams,
            "language": language,
            "bin": series.unit,
            "bins": len(series.bins),
            "missing_bins": int(np.ptp(series.bins)) + 1 - len(series.bins),
            "first": first,
            "last": last,
            "records": counted.records | {"unreadable": bad.count},
        }
    return StoredModel(out)
