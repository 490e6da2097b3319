"""A BERT encoder of 384 dimensions, as MiniLM and E5-small are, in NumPy.

An inference runtime would add 80 MB to the install, and none has wheels for every Python that we support.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kyc.models.onnx_weights import Weights

Floats = NDArray[np.float32]

HEADS = 12
DIMENSIONS = 384
MAX_TOKENS = 512

# NumPy has no erf. This is the least-squares fit of erf(x/√2) ≈ tanh(x·p(x²)), highest power first.
_ERF_FIT = (1.8766312e-09, -1.36627619e-07, 4.02126653e-06, -5.56327115e-05, -3.1738707e-05, 0.0363321688, 0.797885226)
# Matrices are kept in strips this wide. BLAS multiplies by a strip as it lies, but first copies a whole matrix,
# which doubles the time for one short text.
_STRIP = 32
_CACHED_ROWS = 32  # so many rows of the widest layer stay in the processor's cache between steps


class Bert:
    def __init__(self, weights: Weights) -> None:
        # Arithmetic on the file's own bytes would be slow, as they lie at odd addresses. Of the vocabulary's table,
        # half of the file, only the rows that are looked up are ever read.
        self._vocabulary = weights.pop("embeddings.word_embeddings.weight")
        self._layers = sum(name.endswith("intermediate.dense.bias") for name in weights)
        self._weights: Weights = {}
        for name, values in weights.items():
            if name.startswith("encoder") and values.ndim == 2:
                values = values.reshape(len(values), -1, _STRIP).swapaxes(0, 1)
            self._weights[name] = values.copy()

    def encode(self, texts: Sequence[Sequence[int]]) -> Floats:
        """A unit vector for each list of token ids. They are laid end to end, so nothing is padded or masked."""
        ends = np.cumsum([len(tokens) for tokens in texts])[:-1]
        states = self._vocabulary[np.concatenate(texts)] + self._weights["embeddings.token_type_embeddings.weight"][0]
        places = np.concatenate([np.arange(len(tokens)) for tokens in texts])
        states += self._weights["embeddings.position_embeddings.weight"][places]
        states = self._normalised(states, "embeddings")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attention(states, ends, f"{layer}.attention.self")
            states += self._dense(attended, f"{layer}.attention.output.dense")
            states = self._normalised(states, f"{layer}.attention.output")
            widened = _gelu(self._dense(states, f"{layer}.intermediate.dense"))
            states += self._dense(widened, f"{layer}.output.dense")
            states = self._normalised(states, f"{layer}.output")
        means = np.array([own.mean(axis=0) for own in np.split(states, ends)])
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True))

    def _attention(self, states: Floats, ends: NDArray[np.int64], name: str) -> Floats:
        width = DIMENSIONS // HEADS

        def by_text(part: str) -> list[Floats]:
            by_head = self._dense(states, f"{name}.{part}").reshape(-1, HEADS, width).swapaxes(0, 1)
            return np.split(by_head, ends, axis=1)

        attended = []
        for queries, keys, values in zip(by_text("query"), by_text("key"), by_text("value"), strict=True):
            scores = queries @ keys.swapaxes(1, 2) / width**0.5
            shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
            shares /= shares.sum(axis=-1, keepdims=True)
            attended.append((shares @ values).swapaxes(0, 1).reshape(-1, DIMENSIONS))
        return np.concatenate(attended)

    def _dense(self, states: Floats, name: str) -> Floats:
        strips = self._weights[f"{name}.weight"]
        result = np.empty((len(states), len(strips) * _STRIP), np.float32)
        np.matmul(states, strips, out=result.reshape(len(states), -1, _STRIP).swapaxes(0, 1))
        result += self._weights[f"{name}.bias"]
        return result

    def _normalised(self, states: Floats, name: str) -> Floats:
        """In place."""
        states -= states.mean(axis=1, keepdims=True)
        states /= np.sqrt(np.vecdot(states, states)[:, None] / DIMENSIONS + 1e-12)
        states *= self._weights[f"{name}.LayerNorm.weight"]
        states += self._weights[f"{name}.LayerNorm.bias"]
        return states


def _gelu(values: Floats) -> Floats:
    """x·(1 + erf(x/√2))/2, in place."""
    for start in range(0, len(values), _CACHED_ROWS):
        rows = values[start : start + _CACHED_ROWS]
        squares = rows * rows
        series = _ERF_FIT[0] * squares
        for coefficient in _ERF_FIT[1:-1]:
            series += coefficient
            series *= squares
        series += _ERF_FIT[-1]
        series *= rows
        np.tanh(series, out=series)
        series += 1
        rows *= series
        rows *= 0.5
    return values
