"""The small sentence-embedding models. They run in this process."""

import hashlib
import json
import os
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from kyc.errors import ModelError, first_line
from kyc.files import exclusive
from kyc.models.bert import DIMENSIONS, MAX_TOKENS, Bert
from kyc.models.onnx_weights import Weights, read_weights
from kyc.models.published import MINILM, Published
from kyc.progress import Progress

Vectors = NDArray[np.float32]

BATCH_TOKENS = 256
MAX_THREADS = 4

# The hub's client reports usage to its makers unless told not to before it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


class Embedder:
    def __init__(
        self, own_copy: Path | None, cache: Path, progress: Progress, download: bool = True, model: Published = MINILM
    ) -> None:
        folder = own_copy or _download(model, cache / "embedding" / model.revision[:12], progress, download)
        if missing := [name for name in model.files if not (folder / name).is_file()]:
            raise ModelError(f"{model.setting} has no {missing[0]}. It must hold a copy of {model.repository}.")
        self._folder = folder
        self._tokenizer, self._model = _load(folder, model.weights, model.role, model.repository)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors, one a row."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)

        def encode(rows: list[int]) -> None:
            vectors[rows] = self._model.encode([tokens[row] for row in rows])

        batches = list(_batches(tokens))
        if len(batches) == 1:
            encode(batches[0])
        else:
            with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
                list(pool.map(encode, batches))
        return vectors

    def words(self) -> Collection[str]:
        """The model's vocabulary, which serves as a dictionary of English."""
        return set(json.loads((self._folder / "tokenizer.json").read_bytes())["model"]["vocab"])


def _batches(tokens: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """The numbers of the texts, in groups that stay in the processor's cache."""
    rows: list[int] = []
    size = 0
    for row, ids in enumerate(tokens):
        if rows and size + len(ids) > BATCH_TOKENS:
            yield rows
            rows, size = [], 0
        rows.append(row)
        size += len(ids)
    if rows:
        yield rows


def _is_sound(path: Path, digest: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == digest


def _download(model: Published, folder: Path, progress: Progress, allowed: bool) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder / "lock", progress, f"downloading the {model.role}"):
        missing = [name for name, digest in model.files.items() if not _is_sound(folder / name, digest)]
        if not missing:
            return folder
        if not allowed:
            raise ModelError(f"The {model.role} hasn't been downloaded. Set {model.setting} to a copy of it.")
        with progress.task(f"Downloading the {model.role} ({model.megabytes} MB, once)", len(missing)) as advance:
            for name in missing:
                _download_file(model, name, folder)
                advance(1)
    return folder


def _download_file(model: Published, name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        (folder / name).unlink(missing_ok=True)
        hf_hub_download(model.repository, name, revision=model.revision, local_dir=folder, token=False)
        if not _is_sound(folder / name, model.files[name]):
            raise ValueError(f"the checksum of {name} is wrong")
    except Exception as error:  # the hub's errors share no base class
        raise ModelError(
            f"Could not download the {model.role} ({first_line(error, 100)}). Ask again, or set "
            f"{model.setting} to a copy of {model.repository}. Slash commands work without it."
        ) from error


def _weights(path: Path) -> Weights:
    if path.suffix == ".onnx":
        return read_weights(path)
    # PyTorch keeps a layer's matrix the other way round.
    return {name: values.T if name.startswith("encoder") else values for name, values in load_file(path).items()}


@cache
def _load(folder: Path, weights: str, role: str, repository: str) -> tuple[Tokenizer, Bert]:
    threadpool_limits(1)  # BLAS's own threads spin while they wait: on a busy machine that is ten times slower
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        model = Bert(_weights(folder / weights))
        model.encode([tokenizer.encode("").ids])  # another model's file fails here, and not mid-question
    except Exception as error:  # the tokenizer raises nothing narrower
        raise ModelError(
            f"The {role} in {folder} can't be loaded: {first_line(error)}. It must be a copy of {repository}."
        ) from error
    return tokenizer, model
