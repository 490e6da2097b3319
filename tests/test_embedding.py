import math
import shutil

import numpy as np
import pytest

from kyc.errors import ModelError
from kyc.models.bert import _gelu
from kyc.models.embedding import Embedder
from kyc.models.published import MINILM
from kyc.progress import Progress
from kyc.text import stems
from kyc.workspace.settings import load_settings

# How ONNX Runtime's vectors begin. Memories were stored with those, and must stay comparable.
STORED = {
    "Paid in cash after selling a motorbike": [-0.027553, 0.110297, 0.03721, -0.04394, 0.012237],
    "Jörg 漢字 😀": [-0.053915, 0.097312, 0.022272, 0.027338, 0.017354],
    "": [-0.118838, 0.048299, -0.002548, -0.011011, 0.051951],
    "word " * 900: [-0.041155, -0.093701, 0.009898, 0.074852, 0.024403],
}


@pytest.fixture(scope="module")
def embedder():
    settings = load_settings()
    return Embedder(settings.embedding_folder, settings.cache, Progress())


def test_vectors_are_those_that_memories_were_stored_with(embedder):
    vectors = embedder.embed(list(STORED))
    assert np.abs(vectors[:, :5] - list(STORED.values())).max() < 1e-5
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)


def test_a_vector_does_not_depend_on_the_texts_beside_it(embedder):
    texts = [f"payment {number}" + " again" * (number % 3) for number in range(12)]
    alone = np.vstack([embedder.embed([text]) for text in texts])
    assert np.abs(embedder.embed(texts) - alone).max() < 1e-5
    assert len(embedder.embed([])) == 0


def test_gelu_is_the_exact_one():
    values = np.linspace(-100, 100, 20_000, dtype=np.float32)
    exact = [value * (1 + math.erf(value / math.sqrt(2))) / 2 for value in values.tolist()]
    assert np.abs(_gelu(values.reshape(100, -1)).ravel() - exact).max() < 1e-6


@pytest.mark.parametrize("kept", [0, 1, 100_000])
def test_a_copy_that_is_cut_short_gets_one_line(embedder, tmp_path, kept):
    settings = load_settings()
    whole = settings.embedding_folder or settings.cache / "embedding" / MINILM.revision[:12]
    shutil.copytree(whole, tmp_path / "copy", ignore=shutil.ignore_patterns("model.onnx"))
    with (whole / "onnx" / "model.onnx").open("rb") as file:
        (tmp_path / "copy" / "onnx" / "model.onnx").write_bytes(file.read(kept))
    with pytest.raises(ModelError, match=r"can't be loaded: .* must be a copy of"):
        Embedder(tmp_path / "copy", tmp_path, Progress())


def test_stems_that_newer_snowball_rules_would_change():
    assert stems("added organization university evening Payments") == ["ad", "organ", "univers", "even", "payment"]
