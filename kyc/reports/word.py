"""A document as a Word file, in Word's own styles, so that it can be edited and restyled there."""

import io
import re
from collections.abc import Iterable, Sequence

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Inches, Length, Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from kyc.reports.document import Block, Document, Exhibit, Grid, Heading, Pairs, Points, Text, citations_of
from kyc.text import printable

MARGIN = Inches(0.9)
TEXT_WIDTH = Inches(8.5) - 2 * MARGIN
WIDEST_COLUMN, CELL_PADDING = 15, 4  # in characters
TABLE_TEXT = Pt(8.5)
_GAP = re.compile(r"(\[(?:to be completed:|Not ready to file)[^\]]*\])")


def as_word(document: Document) -> bytes:
    return _Writer(document).written()


def _safe(text: str) -> str:
    """XML has no place for control characters, nor for these two."""
    return re.sub("[\ufffe\uffff]", " ", printable(text.replace("\r\n", "\n")))


class _Writer:
    """Pictures are left out: Word would need them as bitmaps, and each has its table."""

    def __init__(self, document: Document) -> None:
        self._source = document
        self._numbers = citations_of(document).numbers
        self._word = docx.Document()

    def written(self) -> bytes:
        word, source = self._word, self._source
        self._set_up_pages()
        word.add_heading(_safe(source.title), 1)
        self._add([*(Text(caveat, tone="caveat") for caveat in source.caveats), Text(source.byline, tone="quiet")])
        self._add(source.blocks)
        content = io.BytesIO()
        word.save(content)
        return content.getvalue()

    def _set_up_pages(self) -> None:
        word = self._word
        properties = word.core_properties
        properties.title, properties.author, properties.comments = _safe(self._source.reference), "", ""
        word.styles["Normal"].font.name = "Calibri"
        word.styles["Normal"].font.size = Pt(10.5)
        word.styles["Normal"].paragraph_format.space_after = Pt(6)
        section = word.sections[0]
        section.left_margin = section.right_margin = MARGIN
        footer = section.footer.paragraphs[0]
        footer.add_run(f"{_safe(self._source.reference)} · Confidential · Page ")
        footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))

    def _add(self, blocks: Iterable[Block]) -> None:
        word = self._word
        for block in blocks:
            if isinstance(block, Heading):
                word.add_heading(_safe(block.text), block.level)
            elif isinstance(block, Text) and block.text:
                self._fill(word.add_paragraph(), block)
            elif isinstance(block, Points):
                for point in block.points:
                    self._fill(word.add_paragraph(style="List Bullet"), point)
            elif isinstance(block, Pairs):
                self._add_pairs(block)
            elif isinstance(block, Grid):
                self._add_grid(block)
            elif isinstance(block, Exhibit):
                word.add_heading(f"[{self._numbers[block]}] {_safe(block.title)}", 4)
                self._add(block.blocks)

    def _fill(self, paragraph: Paragraph, text: Text) -> None:
        """What is still to be completed is highlighted."""
        cites = "".join(f" [{self._numbers[exhibit]}]" for exhibit in text.cites)
        for number, part in enumerate(_GAP.split(_safe(text.text) + cites)):
            run = paragraph.add_run(part)
            run.bold = text.tone == "strong" or None
            run.italic = text.tone == "quiet" or None
            if number % 2 or text.tone == "caveat":
                run.font.highlight_color = WD_COLOR_INDEX.YELLOW

    def _add_pairs(self, block: Pairs) -> None:
        for name, texts in block.pairs:
            paragraph = self._word.add_paragraph()
            paragraph.add_run(f"{_safe(name)}: ").bold = True
            if len(texts) == 1:
                self._fill(paragraph, texts[0])
            else:
                paragraph.paragraph_format.keep_with_next = True
                self._add([Points(texts)])

    def _add_grid(self, grid: Grid) -> None:
        table = self._word.add_table(1, len(grid.columns), "Table Grid")
        head = table.rows[0]
        for column, cell, width in zip(table.columns, head.cells, _widths(grid), strict=True):
            column.width = cell.width = width
        head._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeated on each page
        is_figure = [column in grid.figures for column in grid.columns]
        _fill_row(head.cells, grid.columns, is_figure, is_bold=True)
        for row in grid.rows:
            added = table.add_row()
            added._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
            _fill_row(added.cells, row, is_figure, is_bold=False)
        for name, *sums in grid.totals:
            cells = table.add_row().cells
            first = len(cells) - len(sums)
            label = cells[0].merge(cells[first - 1])
            _fill_row([label, *cells[first:]], [name, *sums], [False, *is_figure[first:]], is_bold=True)
        self._word.add_paragraph()


def _widths(grid: Grid) -> list[Length]:
    """By each column's longest text, within bounds, so that a date stays on one line."""
    lengths = []
    for number, heading in enumerate(grid.columns):
        texts = [heading, *(row[number] for row in grid.rows if number < len(row))]
        lengths.append(min(WIDEST_COLUMN, max(map(len, texts))) + CELL_PADDING)
    return [Emu(TEXT_WIDTH * length // sum(lengths)) for length in lengths]


def _fill_row(cells: Sequence[_Cell], texts: Sequence[str], is_figure: Sequence[bool], is_bold: bool) -> None:
    for cell, text, is_right in zip(cells, texts, is_figure, strict=False):
        paragraph = cell.paragraphs[0]
        paragraph.paragraph_format.space_after = Pt(1)
        if is_right:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        run = paragraph.add_run(_safe(text))
        run.font.size = TABLE_TEXT
        run.bold = is_bold or None
