"""Which tool's example questions are nearest to a question, by meaning and by words."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import yaml

from kyc.agent.reading.question import PREFIXES
from kyc.models.embedding import Embedder, Vectors
from kyc.text import stems

MEANING_WEIGHT = 0.65  # the rest goes to shared words, which catch the jargon that the embedding doesn't know
NEIGHBOUR_WEIGHTS = (0.7, 0.2, 0.1)  # of a tool's three nearest examples
VOCABULARY_WEIGHT = 0.2  # for how much of the question all of a tool's examples together cover
UNKNOWN_WORD = 2

_KINDS = {prefix: f"this {label.lower()}" for label, prefix in PREFIXES.items()}


def other_intents() -> dict[str, list[str]]:
    """Examples of what analysts say that is for no tool."""
    intents: dict[str, list[str]] = yaml.safe_load(Path(__file__).with_name("intents.yaml").read_text(encoding="utf-8"))
    return intents


def _masked(example: str) -> str:
    return re.sub(rf"\b({'|'.join(_KINDS)})_\d+", lambda match: _KINDS[match.group(1)], example)


def _tidy(text: str) -> str:
    return re.sub(r"\b(customer|account|transaction|payment|company) this \w+", r"this \1", text.lower())


class Router:
    """Without an embedder it goes by words alone, which is good enough for a shortlist but not for a decision."""

    def __init__(self, examples: Mapping[str, Sequence[str]], embedder: Embedder | None) -> None:
        self._embedder = embedder
        self._names = [name for name, texts in examples.items() for _ in texts]
        self._examples = [text for texts in examples.values() for text in texts]
        texts = [_tidy(_masked(example)) for example in self._examples]
        # A word counts for more the fewer tools use it.
        users = Counter(word for _, word in {(n, w) for n, t in zip(self._names, texts, strict=True) for w in stems(t)})
        self._columns = {word: column for column, word in enumerate(sorted(users))}
        self._weights = {word: math.log(1 + len(examples) / n) ** 2 for word, n in users.items()}
        self._words = {name: set(stems(_tidy(_masked(" ".join(own))))) for name, own in examples.items()}
        self._vectors = self._encode(texts)

    def _encode(self, texts: list[str]) -> Vectors:
        words = np.zeros((len(texts), len(self._columns) + 1), dtype=np.float32)
        for row, text in zip(words, texts, strict=True):
            found = set(stems(text))
            for word in found & self._columns.keys():
                row[self._columns[word]] = self._weights[word]
            row[-1] = 1e-6 + UNKNOWN_WORD * math.sqrt(
                len(found - self._columns.keys())
            )  # unknown words dilute the known
        words /= np.linalg.norm(words, axis=1, keepdims=True)
        words[:, -1] = 0
        if not self._embedder:
            return words
        return np.hstack(
            [math.sqrt(MEANING_WEIGHT) * self._embedder.embed(texts), math.sqrt(1 - MEANING_WEIGHT) * words]
        )

    def rank(self, question: str) -> dict[str, tuple[float, str]]:
        """Each tool's score and nearest example."""
        similarity = self._vectors @ self._encode([_tidy(question)])[0]
        weights = {word: self._weights.get(word, UNKNOWN_WORD) for word in stems(_tidy(question))}
        whole = sum(weights.values()) or 1
        nearest: dict[str, list[int]] = {}
        for index in np.argsort(-similarity, kind="stable"):
            nearest.setdefault(self._names[index], []).append(index)
        return {
            name: (
                float(sum(w * similarity[i] for w, i in zip(NEIGHBOUR_WEIGHTS, indexes * 3, strict=False)))
                + VOCABULARY_WEIGHT
                * sum(weight for word, weight in weights.items() if word in self._words[name])
                / whole,
                self._examples[indexes[0]],
            )
            for name, indexes in nearest.items()
        }
