"""Writing elements as FinCEN's schema wants them, and keeping count of what a person must still fill in."""

import itertools
import re
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from kyc.text import printable

NAMESPACE = "www.fincen.gov/base"
PLACEHOLDER = "TO BE COMPLETED"
_SHORT_PLACEHOLDERS = {2: "XX", 3: "TBC", 9: "TBC"}  # by the length of the field


class Batch:
    """Children must be added in the schema's order."""

    def __init__(self) -> None:
        self.root = Element("fc2:EFilingBatchXML", {"xmlns:fc2": NAMESPACE})
        self.missing: dict[str, None] = {}  # in order, each once
        self._numbers = itertools.count(1)

    def group(self, parent: Element, name: str) -> Element:
        return SubElement(parent, f"fc2:{name}", SeqNum=str(next(self._numbers)))

    def value(self, parent: Element, name: str, value: object) -> None:
        SubElement(parent, f"fc2:{name}").text = re.sub("[\ufffe\uffff]", " ", printable(str(value)))

    def text(self, parent: Element, name: str, text: str | None, limit: int, what: str) -> None:
        """Short text, which may hold no line break. If there is none, a placeholder."""
        line = " ".join(printable(text or "").split())
        if not line:
            self.lacks(what)
            line = _SHORT_PLACEHOLDERS.get(limit, PLACEHOLDER)
        elif len(line) > limit:
            self.lacks(f"{what} (cut to {limit} characters)")
        self.value(parent, name, line[:limit].rstrip())

    def code(self, parent: Element, name: str, code: object, stand_in: object, what: str) -> None:
        """The schema allows no placeholder for a code or a date, so a comment marks the one that stands in."""
        if code is None:
            self.lacks(what)
            parent.append(Comment(f" {PLACEHOLDER}: {what} "))
        self.value(parent, name, stand_in if code is None else code)

    def lacks(self, what: str) -> None:
        self.missing[what] = None

    def written(self) -> str:
        indent(self.root)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(self.root, encoding="unicode")}\n'
