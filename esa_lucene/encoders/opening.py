"""From what a user gives as the encoder to one that is ready: `minilm`, a model's name, a folder
or an object."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.machine import require_extra
from esa_lucene.base.progress import log
from esa_lucene.base.texts import shortened
from esa_lucene.base.writing import sha256_of
from esa_lucene.encoders.encoder import Encoder
from esa_lucene.encoders.models import GivenEncoder, OnnxEncoder
from esa_lucene.recipes.recipe import Recipe

NO_ENCODER, MINILM = "none", "minilm"
_REPOSITORY, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_CHECKSUMS = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WEIGHTS = "model_quantized.onnx", "onnx/model_quantized.onnx", "model.onnx", "onnx/model.onnx"
_OF_OTHER_MODELS = _WEIGHTS[-1], "tokenizer.json", "sentence_bert_config.json", "1_Pooling/*"


def encoder_for(recipe: Recipe, language: str, given: Any) -> Encoder | None:
    """The encoder for an index, from a name, a folder or an object; None for "none"."""
    if isinstance(given, str) and given.lower() == NO_ENCODER:
        return None
    if not recipe.tables:
        raise InputError(
            f"An encoder needs an index of the recipe tuned, and {recipe.name} stays as it was "
            "published. Build one with --recipe tuned, or leave out --encoder."
        )
    encoder = _opened(given)
    if language != "en" and encoder.name == MINILM:
        raise InputError(
            "The encoder minilm reads only English, and the index is in another language. Choose "
            f"a multilingual one, such as --encoder {_MULTILINGUAL}."
        )
    return encoder


def _opened(given: Any) -> Encoder:
    if isinstance(given, Encoder):
        return given
    if not isinstance(given, str | os.PathLike):
        if not callable(getattr(given, "encode", None)):
            raise InputError(f"An encoder is a name, a folder or has `encode`, not {given!r:.60}.")
        return GivenEncoder(given)
    if (name := str(given)).lower() == MINILM:
        return named_encoder(MINILM)
    folder = Path(given).expanduser()
    return named_encoder(str(folder.absolute()) if folder.is_dir() else name)


@cache
def named_encoder(name: str) -> Encoder:
    """Loaded once for a process."""
    if name.endswith(" from Python"):
        raise InputError(
            f"This was made with the encoder {name}. Give that model again as `encoder`, or "
            "choose another with --encoder minilm or --encoder none."
        )
    require_extra("encoder", "The encoder", "onnxruntime", "tokenizers")
    if name == MINILM:
        return _minilm()
    is_folder = Path(name).is_dir()
    if not is_folder and (name.count("/") != 1 or name.startswith((".", "/", "~"))):
        raise InputError(
            f"There is no encoder {name!r}. Give minilm, none, a folder that exists, or a model's "
            "name on Hugging Face, such as sentence-transformers/all-mpnet-base-v2."
        )
    folder = Path(name) if is_folder else _fetched(name, None, _OF_OTHER_MODELS, ["tokenizer.json"])
    weights = [folder / file for file in (_WEIGHTS if is_folder else _WEIGHTS[-1:])]
    try:
        if found := [path for path in weights if path.exists()]:
            return OnnxEncoder(name, folder, found[0])
        from sentence_transformers import SentenceTransformer

        return GivenEncoder(SentenceTransformer(name), name)
    except ImportError:
        raise InputError(
            f"The encoder {name} has no model.onnx. Choose one that has, or install "
            "sentence-transformers to run it."
        ) from None
    except Exception as error:  # The libraries have no common class for a file that is wrong.
        raise InputError(
            f"Cannot load the encoder {name}: {_cause(error)}. It needs a whole model.onnx and "
            "tokenizer.json."
        ) from error


def _minilm() -> Encoder:
    folder = _fetched(_REPOSITORY, _REVISION, _CHECKSUMS, _CHECKSUMS)
    for file, checksum in _CHECKSUMS.items():
        if sha256_of(folder / file) != checksum:
            raise InputError(
                f"The encoder's file {(folder / file).resolve()} is damaged: its checksum is "
                "wrong. Delete it, and the same command will fetch it again."
            )
    return OnnxEncoder(MINILM, folder, folder / _WEIGHTS[1])


def _fetched(
    repository: str, revision: str | None, files: Iterable[str], needed: Iterable[str]
) -> Path:
    """The folder with some files of a model. The hub is asked only if a needed one is missing."""
    from huggingface_hub import snapshot_download

    fetch = partial(snapshot_download, repository, revision=revision, allow_patterns=list(files))
    with suppress(OSError, ValueError):
        folder = Path(fetch(local_files_only=True))
        if all((folder / file).exists() for file in needed):
            return folder
    log.info("Fetching the encoder %s from Hugging Face. It happens once.", repository)
    try:
        folder = Path(fetch())
        for file in needed:
            (folder / file).stat()
    except Exception as error:  # Its client's errors have no common class.
        raise InputError(
            f"Cannot fetch the encoder {repository}: {_cause(error)}. Check the name and the "
            "connection, or copy the model's folder here and give --encoder FOLDER."
        ) from error
    return folder


def _cause(error: Exception) -> str:
    return shortened(str(error).strip().partition("\n")[0], 200).rstrip(".")
