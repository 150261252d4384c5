"""The two kinds of model: an ONNX file with its tokenizer, and any object with `encode`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.store import digest
from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.base.writing import sha256_of
from esa_lucene.encoders.encoder import Encoder, Reading, without_pieces
from esa_lucene.text.tokens import Tokens

# A word is often several pieces, so fewer fit where the model's tokenizer is not known.
_USUAL_WINDOW, _WINDOW_IN_WORDS = 256, 112
_TEXTS_A_JOB, _MOST_UNKNOWN = 32, 0.25


class OnnxEncoder(Encoder):
    """A transformer whose pieces are pooled as sentence-transformers does."""

    def __init__(self, name: str, folder: Path, weights: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        super().__init__()
        self.name = name
        files = weights, folder / "tokenizer.json"
        self.window = (
            _settings(folder / "sentence_bert_config.json").get("max_seq_length") or _USUAL_WINDOW
        )
        pooling = _settings(folder / "1_Pooling/config.json")
        self._pooled = slice(1 if pooling.get("pooling_mode_cls_token") else None)
        self.fingerprint = digest([*map(sha256_of, files), self.window, self._pooled.stop])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = _unlimited(Tokenizer.from_file(str(files[1])))
        self._unknown = _unknown_pieces(self._tokenizer.get_vocab())

    def piece_starts(self, text: str) -> np.ndarray:
        return _starts(self._tokenizer.encode(text))

    def run(self, passages: list[str]) -> list[Reading]:
        jobs = [passages[first:end] for first, end in spans(len(passages), _TEXTS_A_JOB, 4)]
        return [
            each for some in in_parallel(lambda job: [*map(self._read, job)], jobs) for each in some
        ]

    def _read(self, passage: str) -> Reading:
        """One at a time, as a quantized model scales all the texts of a batch together."""
        encoded = self._tokenizer.encode(passage)
        ids = np.array([encoded.ids], np.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        (pieces,) = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        if sum(map(self._unknown.__contains__, encoded.ids)) > _MOST_UNKNOWN * len(pieces):
            pieces *= 0  # It would take any two texts in another script for the same.
        return Reading(pieces[self._pooled].sum(axis=0), pieces, _starts(encoded))

    def __reduce__(self) -> tuple[Callable[..., Encoder], tuple[str]]:
        from esa_lucene.encoders.opening import named_encoder

        return named_encoder, (self.name,)


class GivenEncoder(Encoder):
    """Only a SentenceTransformer gives vectors for words. A model is known by what it gives."""

    def __init__(self, model: Any, name: str | None = None) -> None:
        super().__init__()
        self._model, self.name = model, name or f"{type(model).__name__} from Python"
        tokenizer: Any = getattr(getattr(model, "tokenizer", None), "backend_tokenizer", None)
        is_transformer = tokenizer and getattr(model, "max_seq_length", None)
        self._tokenizer = is_transformer and _unlimited(tokenizer.from_str(tokenizer.to_str()))
        self.window = model.max_seq_length if is_transformer else _WINDOW_IN_WORDS
        # Signs of the largest values, which no machine's rounding changes.
        leading = np.abs(self._probe).argmax(axis=1)
        self.fingerprint = digest([self.width, self.window, leading.tolist()])

    def piece_starts(self, text: str) -> np.ndarray:
        return _starts(self._tokenizer.encode(text)) if self._tokenizer else Tokens([text]).starts

    def run(self, passages: list[str]) -> list[Reading]:
        if self._tokenizer:
            outputs = self._model.encode(passages, output_value=None, show_progress_bar=False)
            return list(map(self._with_pieces, passages, outputs))
        vectors = self._model.encode(passages)
        vectors = np.asarray(vectors.toarray() if hasattr(vectors, "toarray") else vectors, "f")
        if vectors.ndim != 2 or len(vectors) != len(passages) or not np.isfinite(vectors).all():
            raise InputError(
                f"The encoder {self.name} must give a row of finite numbers for each text."
            )
        return list(map(without_pieces, vectors))

    def _with_pieces(self, passage: str, output: dict[str, Any]) -> Reading:
        pieces = output["token_embeddings"][output["attention_mask"].bool()]
        vector, pieces = (v.float().cpu().numpy() for v in (output["sentence_embedding"], pieces))
        starts = self.piece_starts(passage)
        # A prompt adds pieces, and a further layer may change the dimensions.
        is_its_own = pieces.shape == (len(starts), len(vector))
        return Reading(vector, pieces, starts) if is_its_own else without_pieces(vector)

    def __reduce__(self) -> tuple[Callable[..., Encoder], tuple[Any, str]]:
        return GivenEncoder, (self._model, self.name)


def _unlimited(tokenizer: Any) -> Any:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _unknown_pieces(vocabulary: dict[str, int]) -> set[int]:
    """With the letters of other scripts, in a model that has few and only spells their words."""
    foreign = [
        at for piece, at in vocabulary.items() if not piece.isascii() and piece[-1].isalpha()
    ]
    unknown = [vocabulary[piece] for piece in ("[UNK]", "<unk>") if piece in vocabulary]
    return {*unknown, *foreign * (len(foreign) < len(vocabulary) / 10)}


def _starts(encoded: Any) -> np.ndarray:
    """A piece may begin with the space before its word, so it is placed by its last character."""
    return np.array([end - 1 for _, end in encoded.offsets], int)


def _settings(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}
