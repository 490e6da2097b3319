"""A web page's text, without the site's menus and the teasers for its other stories."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kyc.data.documents.limits import MAX_MARKUP_BYTES
from kyc.domain.documents.figures import dates_in, only_day
from kyc.domain.documents.passages import Document, Section
from kyc.errors import Refused

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_UNREAD = "title, script, style, template, noscript, svg, nav, select, button, [role=navigation]"
_AROUND_A_STORY = "aside, body > header:not(:has(h1)), body > footer"
_BLOCKS = frozenset(
    "p div h1 h2 h3 h4 h5 h6 ul ol dl table blockquote pre section article header footer figcaption address hr".split()  # noqa: SIM905
)
_OPENINGS = {"br": "\n", "li": "\n- ", "tr": "\n", "td": " | ", "th": " | ", "dt": "\n", "dd": ": "}
_DATES = (
    "meta[property$=published_time], meta[itemprop=datePublished], meta[name*=date i], "
    "article time[datetime], main time[datetime]"
)


def read(name: str, content: bytes | str, encoding: str | None = None) -> Document:
    from bs4 import BeautifulSoup

    if len(content) > MAX_MARKUP_BYTES:
        raise Refused(f"{name} is larger than a page's limit of {MAX_MARKUP_BYTES // 10**6} MB. Save it as text.")
    page = BeautifulSoup(content, "lxml", from_encoding=encoding)
    title = page.title.get_text() if page.title else ""
    date = _published(page)
    has_a_story = page.select_one("article, main")
    for part in page.select(f"{_UNREAD}, {_AROUND_A_STORY}" if has_a_story else _UNREAD):
        part.extract()
    lines = [" ".join(line.split()) for line in "".join(_text(page)).split("\n")]
    return Document(name, title, date, [Section(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)))])


def _published(page: "BeautifulSoup") -> str | None:
    for tag in page.select(_DATES):
        for written in dates_in(str(tag.get("content") or tag.get("datetime"))):
            return only_day(written)
    return None


def _text(page: "Tag") -> Iterator[str]:
    from bs4.element import NavigableString, Tag

    waiting: list[object] = [page]  # a page may nest deeper than Python may recurse
    while waiting:
        node = waiting.pop()
        if isinstance(node, Tag):
            is_block = node.name in _BLOCKS and not (node.parent and node.parent.name in ("td", "th", "li"))
            edge = "\n\n" if is_block else " " if node.name in _BLOCKS else ""
            yield _OPENINGS.get(node.name, edge)
            waiting += [edge, *reversed(node.contents)]
        elif type(node) is NavigableString:
            yield re.sub(r"\s+", " ", node)
        elif type(node) is str:
            yield node
