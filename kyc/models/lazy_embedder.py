"""The embedding models, loaded only by the commands that turn out to need them."""

from pathlib import Path
from typing import TYPE_CHECKING

from kyc.models.published import E5
from kyc.progress import Progress

if TYPE_CHECKING:
    from kyc.models.embedding import Embedder


class LazyEmbedder:
    def __init__(self, own_copy: Path | None, own_ranker: Path | None, cache: Path, progress: Progress) -> None:
        self._own_copy = own_copy
        self._own_ranker = own_ranker
        self._cache = cache
        self._progress = progress
        self._loaded: Embedder | None = None
        self._ranker: Embedder | None = None

    def load(self, download: bool = True) -> "Embedder":
        from kyc.models.embedding import Embedder

        if self._loaded is None:
            self._loaded = Embedder(self._own_copy, self._cache, self._progress, download)
        return self._loaded

    def ranker(self) -> "Embedder":
        """Whoever brings their own copy of the first model wants no download of the second."""
        from kyc.models.embedding import Embedder

        if self._ranker is None:
            self._ranker = Embedder(self._own_ranker, self._cache, self._progress, not self._own_copy, E5)
        return self._ranker
