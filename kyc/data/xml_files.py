"""XML from strangers: no DTD, so no entity is resolved and nothing is fetched. Tags lose their namespace."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from defusedxml import DefusedXmlException, ElementTree

from kyc.errors import Refused, first_line

MAX_DEPTH = 100
MAX_ELEMENTS = 5_000_000  # held at one time


@contextmanager
def _translated(path: Path) -> Iterator[None]:
    try:
        yield
    except DefusedXmlException:
        raise Refused(f"{path.name} declares a DTD or entities, which are never read. Nothing was loaded.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise Refused(f"{path.name} is damaged or cut short: {first_line(error)}. Get it again.") from None


def parts(path: Path, tags: Collection[str]) -> Iterator[tuple[Element, Element]]:
    """Each element with one of these tags as it ends, with its parent, which then forgets it. The root comes last."""
    with _translated(path), path.open("rb") as file:
        # A DTD can only stand before the root, so the slower, guarded parser need go no further.
        next(iter(ElementTree.iterparse(file, events=("start",), forbid_dtd=True)))
        file.seek(0)
        open_elements: list[tuple[Element, int]] = []
        held = 0
        for event, element in iterparse(file, events=("start", "end")):
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]
                open_elements.append((element, held))
                held += 1
                if len(open_elements) > MAX_DEPTH or held > MAX_ELEMENTS:
                    raise Refused(
                        f"{path.name} is past the limit of {MAX_DEPTH} levels, or {MAX_ELEMENTS:,} elements a record."
                    )
                continue
            _, held_before = open_elements.pop()
            if not open_elements:
                yield element, element
            elif element.tag in tags:
                parent, _ = open_elements[-1]
                yield element, parent
                parent.remove(element)
                held = held_before


def whole(path: Path) -> Element:
    ((root, _),) = parts(path, ())
    return root


def child(element: Element | None, *tags: str) -> Element | None:
    """A step at a time, which is several times faster than a path."""
    for tag in tags:
        if element is None:
            return None
        element = element.find(tag)
    return element


def text_at(element: Element | None, *tags: str) -> str | None:
    found = child(element, *tags)
    if found is None or not found.text:
        return None
    return found.text.strip() or None
