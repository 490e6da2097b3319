"""The small sentence-embedding model with which questions are matched to tools. It runs in this process."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from kyc.errors import ModelError, first_line
from kyc.files import exclusive
from kyc.models.minilm import DIMENSIONS, MAX_TOKENS, MiniLM
from kyc.models.onnx_weights import read_weights
from kyc.progress import Progress

Vectors = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
BATCH_TOKENS = 512
MAX_THREADS = 4
FILES = {
    "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
    "special_tokens_map.json": "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}

# The hub's client reports usage to its makers unless told not to before it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


class Embedder:
    def __init__(self, own_copy: Path | None, cache: Path, progress: Progress, download: bool = True) -> None:
        folder = own_copy or _download(cache / "embedding" / REVISION[:12], progress, download)
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise ModelError(f"KYC_EMBEDDING_FOLDER has no {missing[0]}. It must hold a copy of {REPOSITORY}.")
        self._folder = folder
        self._tokenizer, self._model = _load(folder)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors, one a row."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)

        def encode(rows: list[int]) -> None:
            vectors[rows] = self._model.encode(np.array([tokens[row] for row in rows]))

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
    """The numbers of the texts, in groups of equal length."""
    rows_of_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        rows_of_length[len(ids)].append(row)
    for length, rows in rows_of_length.items():
        size = max(1, BATCH_TOKENS // length)
        for start in range(0, len(rows), size):
            yield rows[start : start + size]


def _is_sound(path: Path, digest: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == digest


def _download(folder: Path, progress: Progress, allowed: bool) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder / "lock", progress, "downloading the embedding model"):
        missing = [name for name, digest in FILES.items() if not _is_sound(folder / name, digest)]
        if not missing:
            return folder
        if not allowed:
            raise ModelError("The embedding model hasn't been downloaded.")
        with progress.task("Downloading the embedding model (91 MB, once)", len(missing)) as advance:
            for name in missing:
                _download_file(name, folder)
                advance(1)
    return folder


def _download_file(name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        (folder / name).unlink(missing_ok=True)
        hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder, token=False)
        if not _is_sound(folder / name, FILES[name]):
            raise ValueError(f"the checksum of {name} is wrong")
    except Exception as error:  # the hub's errors share no base class
        raise ModelError(
            f"Could not download the embedding model ({first_line(error, 100)}). Ask again, or set "
            f"KYC_EMBEDDING_FOLDER to a copy of {REPOSITORY}. Slash commands work without it."
        ) from error


@cache
def _load(folder: Path) -> tuple[Tokenizer, MiniLM]:
    threadpool_limits(1)  # BLAS's own threads spin while they wait: on a busy machine that is ten times slower
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        model = MiniLM(read_weights(folder / "onnx" / "model.onnx"))
        model.encode(np.array([tokenizer.encode("").ids]))  # another model's file fails here, and not mid-question
    except Exception as error:  # the tokenizer raises nothing narrower
        raise ModelError(
            f"The embedding model in {folder} can't be loaded: {first_line(error)}. It must be a copy of {REPOSITORY}."
        ) from error
    return tokenizer, model
