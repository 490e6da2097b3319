"""The documents that name the subject, and how far the media were searched."""

from kyc.reports.case_file import CaseFile
from kyc.reports.document import Text, plain
from kyc.reports.phrases import gap
from kyc.text import count


def on_file(file: CaseFile) -> list[Text]:
    """A candidate's words are left out: they may be about a stranger."""
    dossier = file.work.documents
    if not dossier:
        return []
    texts = plain(dossier.searched())
    for mention in dossier.links:
        texts += plain([mention.identity(), *mention.wording()])
        texts += [Text(line, tone="caveat") for line in mention.conflicts()]
    if dossier.candidates:
        adverse = sum(mention.is_adverse for mention in dossier.candidates)
        further = count(len(dossier.candidates), "document")
        unsure = f"Nobody has confirmed whether the name in {further} is theirs; with adverse words: {adverse:,}."
        texts.append(Text(unsure, tone="caveat"))
    return texts if dossier.mentions else [*texts, Text(dossier.headline())]


def row(file: CaseFile) -> list[tuple[str, list[Text]]]:
    texts = on_file(file)
    return [("Documents and media", texts)] if texts else []


def for_review(file: CaseFile) -> list[Text]:
    if file.work.documents and file.work.documents.searched():
        return on_file(file)
    return [Text(f"Not searched: {gap('the result of a search for adverse media')}"), *on_file(file)]
