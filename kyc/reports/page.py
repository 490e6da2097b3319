"""One self-contained HTML file. Data reaches it only through Jinja's escaping, and its policy forbids any request."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from kyc.reports.document import Document, citations_of
from kyc.reports.pictures.shapes import LINE_HEIGHT
from kyc.text import printable


def as_html(document: Document) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_harmless,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals.update(citations=citations_of(document), line_height=LINE_HEIGHT)
    reference = re.sub(r"[^\w -]", "", document.reference)  # it stands in the style sheet, where nothing is escaped
    return environment.get_template("page.html").render(document=document, reference=reference)


def _harmless(value: Any) -> str:
    """Every value that a template prints comes through here. Escaping alone would let a direction mark flip a name."""
    text = printable(str(value).replace("\r\n", "\n"))
    return Markup(text) if isinstance(value, Markup) else text
