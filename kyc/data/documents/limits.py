"""How large a document may be. A long annual report has a tenth of this text."""

MAX_BYTES = 100_000_000
MAX_CHARACTERS = 5_000_000
MAX_PAGES = 3000
MAX_MARKUP_BYTES = 30_000_000  # of a web page, or of a Word file's text once unpacked
