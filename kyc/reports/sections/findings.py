"""What was found, and how much it comes to."""

from collections.abc import Iterator

from kyc.reports.case_file import CaseFile
from kyc.reports.document import Block, Exhibit, Figure, Grid, Heading, Text, plain
from kyc.reports.matters import SAME_MONEY_DAYS, Matter
from kyc.reports.phrases import total
from kyc.reports.pictures.flows import draw_payments
from kyc.reports.sections.parties import hits_grid
from kyc.reports.sections.tables import payments_grid
from kyc.reports.wording import movements, patterns, sanctions, subject
from kyc.text import count

IN_SUMMARY = 6
LEGEND = (
    "The subject is dark blue, and flagged parties are amber. An arrow stands for all the payments between two parties."
)
IN_SEQUENCE = "The subject is dark blue, and flagged parties are amber. The numbers are those of the table's rows."


class Findings:
    def __init__(self, file: CaseFile) -> None:
        self._file = file
        self._exhibits = [self._exhibit(matter) for matter in file.matters]
        self._amount = self._amount_exhibit()
        self._introduced = {matter.listed_party.party for matter in file.matters if matter.listed_party}

    def summary(self, most: int | None = IN_SUMMARY) -> list[Text]:
        file = self._file
        texts = []
        for matter, exhibit in list(zip(file.matters, self._exhibits, strict=True))[:most]:
            texts.append(Text(f"{_title(matter)}. {patterns.what_happened(matter, file)}", [exhibit]))
        if len(texts) < len(file.matters):
            texts.append(Text(f"And {count(len(file.matters) - len(texts), 'further finding')}, below."))
        if texts:
            return texts
        searched = file.work.patterns
        if not searched or searched.truncated or searched.not_checked:
            return [Text("Nothing, but the search was not complete: see what was not checked.", tone="caveat")]
        return [Text("None of the patterns searched for. That is no all-clear: see what was not checked.")]

    def how_much(self) -> list[Text]:
        if not self._amount:
            return [Text("No payment with another party is in a finding.")]
        first, *rest = subject.how_much(self._file)
        return [Text(first, [self._amount], "strong"), *plain(rest)]

    def blocks(self) -> Iterator[Block]:
        file = self._file
        if file.matters:
            yield Heading("Findings")
        for number, (matter, exhibit) in enumerate(zip(file.matters, self._exhibits, strict=True), 1):
            yield Heading(f"{number}. {_title(matter)}", 3)
            yield Text(patterns.what_happened(matter, file), [exhibit])
            yield Text(patterns.why(matter))
            yield from self._figure(matter)
            yield exhibit
            yield from self._around(matter)
            for text in dict.fromkeys(finding.innocent_explanation for finding in matter.findings):
                yield Text(f"To rule out: {text[0].lower()}{text[1:]}", tone="quiet")
        if self._amount:
            yield Heading("The amount")
            yield self._amount

    def _figure(self, matter: Matter) -> Iterator[Figure]:
        drawing = matter.payments and draw_payments(matter.payments, self._file.directory, matter.is_a_sequence)
        if drawing:
            yield Figure(drawing, IN_SEQUENCE if matter.is_a_sequence else LEGEND)

    def _around(self, matter: Matter) -> Iterator[Block]:
        file = self._file
        named = list(matter.payments) if matter.findings else []
        around = movements.nearby(file, matter, named)
        if around:
            side, payments, _ = around
            title = "What came in before and during it" if side == "in" else "What went out during and after it"
            exhibits = [Exhibit(title, [payments_grid(payments, file.directory)])] if payments else []
            yield Text(movements.source_or_use(file, around), exhibits)
            named += payments
        strangers = [end for end in file.directory.ends(named) if end.party not in self._introduced]
        self._introduced.update(end.party for end in strangers)
        standing = " ".join(sanctions.who_they_are(strangers, file))
        if standing:
            yield Text(standing)

    def _exhibit(self, matter: Matter) -> Exhibit:
        file = self._file
        blocks: list[Block] = []
        if matter.hits:
            whose = sanctions.whose_name(matter, file)
            blocks.append(hits_grid([(whose, hit) for hit in matter.hits]))
        if matter.payments:
            blocks.append(payments_grid(matter.payments, file.directory))
        if matter.kind == "shared_identity":
            rows = [
                [party.known_name or "", party.id, ", ".join(party.flags)] for party in matter.findings[0].customers
            ]
            blocks.append(Grid(["Name", "Customer", "Flags"], rows))
        return Exhibit(_title(matter), blocks)

    def _amount_exhibit(self) -> Exhibit | None:
        file, involved = self._file, self._file.involved
        if not involved.counted:
            return None
        grid = payments_grid(involved.counted, file.directory)
        grid.totals = [
            [f"Total amount involved, in {count(len(involved.counted), 'payment')}", total(involved.counted)]
        ]
        method = ["The subject's own payments in the findings count, each once."]
        if involved.has_uncounted:
            method.append(
                f"Findings that overlap, or are within {SAME_MONEY_DAYS} days, are one stretch of activity. Of each "
                "stretch only the larger side counts: money in, or money out."
            )
        for title in _left_out_of_the_total(file):
            method.append(f"Not counted by itself: {title}.")
        return Exhibit("The payments that make up the total", [Text(" ".join(method), tone="quiet"), grid])


def _left_out_of_the_total(file: CaseFile) -> list[str]:
    others = (matter for matter in file.matters if matter.payments and matter not in file.involved.matters)
    return list(dict.fromkeys(_title(matter).lower() for matter in others))


def _title(matter: Matter) -> str:
    if not matter.is_certain:
        return f"{matter.title}, not confirmed"
    if matter.is_background:
        return f"{matter.title}, at another time"
    return matter.title if matter.is_own else f"{matter.title}, with the subject as a counterparty"
