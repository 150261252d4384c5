"""Tells a text in another language than the index's, whose scores would mean little."""

import io
import itertools
import logging
import lzma
import re
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from esa_lucene.base.arrays import mapped_folder
from esa_lucene.base.machine import cache_folder
from esa_lucene.base.store import Store
from esa_lucene.base.texts import shortened
from esa_lucene.index.analysis import language_name

notices = logging.getLogger("esa_lucene.language")
"""At the level INFO, which the commands set, it names the first few such texts."""
_MODELS = Store("model of languages", "esa-languages.json")
_SHORTEST_PIECE, _LONGEST_PIECE, _MOST_PIECES = 80, 250, 8
_FEWEST_WORDS, _SURE, _FOREIGN_SHARE = 3, 0.5, 0.85
# The index's language must be this much less likely than another; far less in a word or two, and
# against a language that has no analyzer, as English names are often taken for one.
_ODDS, _ODDS_IN_DOUBT = 0.05, 0.0001
_MOST_NOTICES, _CHECKED_A_BATCH = 3, 100
_NOT_LATIN = re.compile(r"[^\W\d\0-\u036f\u1e00-\u1eff]")
# The identifier tells these apart where an analyzer does not.
_VARIETIES = {
    "ar": ("ary", "arz"),
    "ckb": ("ku", "sdh"),
    "id": ("ms",),
    "nb": ("no", "nn"),
    "no": ("nb", "nn"),
    "sr": ("hr", "bs"),
    "zh": ("wuu", "yue"),
}


class LanguageCheck:
    """For the texts that are given to an index of one language. None stands for all."""

    def __init__(self, language: str | None) -> None:
        self._language, self._noticed = language or "", set[str]()

    def fault(self, text: str) -> str | None:
        """What is wrong, as in "seems to be in French, but the index is in English"; else None.

        A long text is judged by pieces from all over it, since a page may open with a menu."""
        count = min(len(text) // _SHORTEST_PIECE, _MOST_PIECES) or 1
        edges = itertools.pairwise(len(text) * at // count for at in range(count + 1))
        pieces = [text[start:end][:_LONGEST_PIECE] for start, end in edges]
        if not self._language or sum(map(self._is_foreign, pieces)) <= _FOREIGN_SHARE * count:
            return None
        best, likelihood = _identifier().classify(" ".join(pieces))
        name = likelihood > _SURE and best != self._language and language_name(best)
        index = language_name(self._language)
        return f"seems to be in {name or 'another language'}, but the index is in {index}"

    def warning(self, text: str) -> str | None:
        """The fault as a sentence that quotes the start of the text."""
        fault = self.fault(text)
        return fault and f"“{shortened(text, 60)}” {fault}, so its results mean little."

    def notice(self, texts: Sequence[str]) -> None:
        """Log the first few texts that have a fault, among some of each batch."""
        if len(self._noticed) >= _MOST_NOTICES or not notices.isEnabledFor(logging.INFO):
            return
        for text in texts[:: len(texts) // _CHECKED_A_BATCH + 1]:
            if (warning := self.warning(text)) and warning not in self._noticed:
                self._noticed.add(warning)
                notices.info("%s", warning)
                if len(self._noticed) >= _MOST_NOTICES:
                    break

    def _is_foreign(self, text: str) -> bool:
        is_short = sum(not word.isdigit() for word in text.split()) < _FEWEST_WORDS
        if is_short and not _NOT_LATIN.search(text):
            return False
        ranked = _identifier().rank(text)
        codes = (self._language, *_VARIETIES.get(self._language, ()))
        of_ours = max((likelihood for code, likelihood in ranked if code in codes), default=1)
        best, likelihood = ranked[0]
        return (
            of_ours
            < (_ODDS if language_name(best) and not is_short else _ODDS_IN_DOUBT) * likelihood
        )


@cache
def _identifier() -> Any:
    """Its model takes half a second to unpack, so the cache keeps it unpacked."""
    import py3langid
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    def unpack(data: Path) -> None:
        with lzma.open(MODEL_DIR / MODEL_FILE) as packed:
            zipfile.ZipFile(io.BytesIO(packed.read())).extractall(data)

    data = _MODELS.kept(cache_folder() / f"languages-{py3langid.__version__}", unpack)
    model = mapped_folder(data)
    codes, moves, outputs, rows = (
        model[n] for n in ("classes", "nextmove", "out_feat", "nextmove_row")
    )
    arrays = model["ptc"], model["pc"], codes.tolist(), moves.data, outputs.data
    return LanguageIdentifier(*arrays, norm_probs=True, tk_row=rows.tolist())
