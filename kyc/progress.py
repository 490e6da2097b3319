"""How slow work reports on itself without printing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Progress:
    """Silent; the terminal subclasses it."""

    def say(self, text: str) -> None:
        """Tell the user something that isn't a result."""

    @contextmanager
    def task(self, label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        """Yield a function that adds to the work done."""
        yield lambda done: None
