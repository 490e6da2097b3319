"""Which tool a question is for, from its nearness in meaning and in words to questions whose tool is known."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import yaml

from kyc.agent.reading.question import PREFIXES
from kyc.models.embedding import Embedder, Vectors
from kyc.text import stems

MEANING_WEIGHT = 0.5  # the rest goes to shared words, which catch the jargon that the embedding doesn't know
PAIR_WEIGHT = 0.5  # of two words in a row, beside a single word
ENTITY_COUNT_WEIGHT = 3  # whether a question names none, one or two says as much as a rare word
RIDGE = 0.1  # how far one example may be overruled by its neighbours

_KINDS = {prefix: f"<{label.lower()}>" for label, prefix in PREFIXES.items()}
_KIND = re.compile(r"<(\w+)>")


def phrasings() -> dict[str, list[str]]:
    """Further ways to ask for each tool, and what analysts say that is for no tool."""
    text = Path(__file__).with_name("phrasings.yaml").read_text(encoding="utf-8")
    found: dict[str, list[str]] = yaml.load(text, yaml.CSafeLoader)
    return found


def masked(example: str) -> str:
    return re.sub(rf"\b({'|'.join(_KINDS)})_\d+", lambda match: _KINDS[match.group(1)], example).lower()


def _terms(text: str) -> set[str]:
    words = stems(re.sub(r"\d[\d,.]*", "0", _KIND.sub(r" x\1 ", text)))
    return {*words, *map(" ".join, pairwise(["^", *words])), f"#{min(len(_KIND.findall(text)), 2)}"}


class Router:
    """Kernel ridge regression: a tool's score is a sum over the examples, by nearness, and is about 1 for a sure one.

    Unlike a vote of the nearest, it learns what tells similar tools apart, and a tool with few examples isn't drowned.
    Without an embedder it goes by words alone, which is good enough for a shortlist but not for a decision.
    """

    def __init__(self, examples: Mapping[str, Sequence[str]], embedder: Embedder | None) -> None:
        self._embedder = embedder
        self._names = list(examples)
        self._examples = [(name, text) for name, texts in examples.items() for text in texts]
        texts = [masked(text) for _, text in self._examples]
        uses = Counter(term for text in texts for term in _terms(text))
        terms = sorted(term for term, number in uses.items() if number > 1 or " " not in term)
        self._columns = {term: column for column, term in enumerate(terms)}
        self._rarest = math.log(len(texts))
        self._weights = {
            term: ENTITY_COUNT_WEIGHT
            if term[0] == "#"
            else math.log(len(texts) / uses[term]) * (PAIR_WEIGHT if " " in term else 1)
            for term in terms
        }
        self._vectors = self._encode(texts, keep=True)
        wanted = np.array([[name == own for name in self._names] for own, _ in self._examples], dtype=np.float32)
        self._votes = np.linalg.solve(self._nearness(self._vectors) + RIDGE * np.eye(len(texts)), wanted)

    def _nearness(self, vectors: Vectors) -> Vectors:
        return np.exp(vectors @ self._vectors.T - 1)

    def _encode(self, texts: list[str], keep: bool = False) -> Vectors:
        words = np.zeros((len(texts), len(self._columns)), dtype=np.float32)
        for row, terms in zip(words, map(_terms, texts), strict=True):
            for term in terms & self._columns.keys():
                row[self._columns[term]] = self._weights[term]
            unknown = sum(" " not in term for term in terms - self._columns.keys())  # they dilute the known
            row /= math.sqrt(row @ row + unknown * self._rarest**2)
        if not self._embedder:
            return words
        spoken = [_KIND.sub(r"this \1", text) for text in texts]
        meaning = self._embedder.embed_and_keep(spoken) if keep else self._embedder.embed(spoken)
        return np.hstack([math.sqrt(MEANING_WEIGHT) * meaning, math.sqrt(1 - MEANING_WEIGHT) * words])

    def rank(self, question: str) -> dict[str, tuple[float, str]]:
        """Each tool's score, and its nearest example."""
        nearness = self._nearness(self._encode([question.lower()]))[0]
        nearest = dict(self._examples[index] for index in np.argsort(nearness, kind="stable"))
        scores = zip(self._names, nearness @ self._votes, strict=True)
        return {name: (float(score), _readable(nearest[name])) for name, score in scores}


def _readable(example: str) -> str:
    stand_ins = {kind: f"{prefix}_00001" for prefix, kind in _KINDS.items()}
    return _KIND.sub(lambda match: stand_ins.get(match.group(), "Maria Lopez"), example)
