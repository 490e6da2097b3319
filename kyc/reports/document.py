"""A document before it has a format. All of its text is plain: HTML and Word each make it safe in their own way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from kyc.reports.pictures.shapes import Drawing


@dataclass
class Heading:
    text: str
    level: Literal[2, 3] = 2


@dataclass(eq=False)
class Text:
    text: str
    cites: Sequence["Exhibit"] = ()
    tone: Literal["plain", "quiet", "strong", "caveat"] = "plain"


@dataclass
class Points:
    points: Sequence[Text]


@dataclass
class Pairs:
    """Names, each with what is said under it."""

    pairs: Sequence[tuple[str, Sequence[Text]]]
    is_summary: bool = False


@dataclass
class Grid:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    figures: Sequence[str] = ()  # the columns that are set to the right
    totals: Sequence[Sequence[str]] = ()


@dataclass
class Figure:
    drawing: Drawing
    legend: str


@dataclass(eq=False)
class Exhibit:
    """The rows behind a figure, to which a sentence can point."""

    title: str
    blocks: list["Block"]


Block = Heading | Text | Points | Pairs | Grid | Figure | Exhibit


@dataclass
class Document:
    title: str
    reference: str  # on every printed page
    blocks: list[Block]
    byline: str = ""
    caveats: Sequence[str] = ()
    is_wide: bool = False  # a picture for the screen alone


@dataclass
class Citations:
    """Exhibits are numbered as they stand in the document. Each knows the sections that cite it."""

    numbers: dict[Exhibit, int] = field(default_factory=dict)
    anchors: dict[Text, int] = field(default_factory=dict)
    ways_back: dict[Exhibit, list[tuple[int, str]]] = field(default_factory=dict)


def citations_of(document: Document) -> Citations:
    found = Citations()
    section = document.title
    for block in every_block(document.blocks):
        if isinstance(block, Heading):
            section = block.text
        elif isinstance(block, Exhibit):
            found.numbers[block] = len(found.numbers) + 1
        elif isinstance(block, Text) and block.cites:
            anchor = found.anchors[block] = len(found.anchors) + 1
            for exhibit in block.cites:
                found.ways_back.setdefault(exhibit, []).append((anchor, section))
    return found


def every_block(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Exhibit):
            yield from every_block(block.blocks)
        elif isinstance(block, Points):
            yield from block.points
        elif isinstance(block, Pairs):
            for _, texts in block.pairs:
                yield from texts


def with_appendix(blocks: list[Block]) -> list[Block]:
    """Followed by the exhibits that are cited but stand nowhere."""
    placed = {block for block in every_block(blocks) if isinstance(block, Exhibit)}
    cited = [one for block in every_block(blocks) if isinstance(block, Text) for one in block.cites]
    missing = [exhibit for exhibit in dict.fromkeys(cited) if exhibit not in placed]
    return [*blocks, Heading("The rows behind the figures"), *missing] if missing else blocks


def plain(lines: Iterable[str], *cites: Exhibit) -> list[Text]:
    return [Text(line, cites) for line in lines]
