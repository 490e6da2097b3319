"""A draft FinCEN SAR narrative and its one attachment. Code writes it, and leaves gaps for what it can't know."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from kyc.domain.money import NO_CURRENCY, by_currency
from kyc.domain.payments import Payment
from kyc.reports.dossier import Dossier
from kyc.text import UNSAFE, count, for_spreadsheet, listing

MAX_CHARACTERS = 20_000
MAX_ATTACHMENT_BYTES = 1_000_000
HEADROOM = 200  # within either limit, for headings and closing lines


def _gap(what: str) -> str:
    return f"[to be completed: {what}]"


def _introduction(dossier: Dossier) -> Iterator[str]:
    profile = dossier.work and dossier.work.profile
    for gap in dossier.gaps:
        yield f"[Not ready to file. {gap} Then write this draft again.]"
    yield f"{_gap('the filing institution')} reports activity of {dossier.subject.title}."
    if profile:
        customer = profile.customer
        if customer.kind != "company":
            yield f"The date of birth on record is {customer.birth_date or _gap('date of birth')}."
        yield f"The address on record is {'; '.join(customer.addresses) or _gap('address')}."
        yield f"The occupation or business is {customer.industry or _gap('occupation or business')}."
        yield f"The accounts held are {listing((account.id for account in profile.accounts), 40) or 'none'}."
        if customer.flags:
            yield f"The record is flagged: {listing(customer.flags)}."
    yield from _extent(dossier)


def _extent(dossier: Dossier) -> Iterator[str]:
    """When the activity ran, and how much money it moved."""
    own = [payment for payment in dossier.flagged if dossier.side(payment)]
    if own:
        yield f"The activity ran from {own[0].day} to {own[-1].day}, at {_gap('branch or location')}."
    if own and not dossier.unlisted:
        # Only the subject's own side of each hop is added, and in and out apart, so no money is counted twice.
        came = by_currency((payment.amount, payment.currency) for payment in own if dossier.side(payment) == "in")
        left = by_currency((payment.amount, payment.currency) for payment in own if dossier.side(payment) == "out")
        yield (
            f"Counting only these payments, the subject received {listing(map(str, came)) or 'nothing'} "
            f"and paid out {listing(map(str, left)) or 'nothing'}."
        )
        if any(payment.currency == NO_CURRENCY for payment in own):
            yield f"The records give no currency for some of these amounts: {_gap('currency')}."
        if came and left:
            yield "These may be the same money, and are not to be added."
    else:
        yield f"The amount involved is {_gap('amount')}."


def _payment(payment: Payment, dossier: Dossier) -> str:
    def place(account: str | None) -> str:
        if not account:
            return payment.channel or "an unstated account"
        holder = dossier.holders.get(account)
        return f"account {account} of {holder}" if holder else f"account {account}"

    return (
        f"On {payment.day}, {payment.money} moved from {place(payment.from_account)} to "
        f"{place(payment.to_account)} ({payment.id})."
    )


def _conclusion(dossier: Dossier) -> Iterator[str]:
    for finding in dossier.findings[:10]:
        yield f"The activity has the shape known as {finding.kind.replace('_', ' ')}: {finding.description}."
    for text in dict.fromkeys(finding.innocent_explanation for finding in dossier.findings):
        yield f"An innocent explanation to rule out is {text[0].lower()}{text[1:]}"
    if dossier.work and dossier.work.patterns:
        yield from dossier.work.patterns.not_checked
    screening = dossier.work and dossier.work.screening
    if screening:
        yield screening.headline()
        for hit in screening.hits[:10]:
            signs = listing([*hit.speaks_for, *hit.speaks_against]) or "only the name was compared"
            standing = hit.review if hit.status == "confirmed" else "not confirmed"
            yield f"The hit on {hit.id} is {standing}; {signs}."
        yield from screening.warnings
    else:
        yield f"The subject was not screened against sanctions lists: {_gap('screening')}."
    counterparties = dossier.work and dossier.work.counterparty_screening
    for found in counterparties.hits[:10] if counterparties else ():
        yield f"{found.sentence()}; it is {found.hit.review if found.hit.status == 'confirmed' else 'not confirmed'}."
    owned = dossier.work and dossier.work.ownership
    if owned:
        yield owned.headline()
        blocked = listing(owner.title for owner in owned.owners if owner.blocked)
        if blocked:
            yield f"Its owners who are sanctioned or blocked are {blocked}."
    yield _gap("why the institution finds this suspicious, and any explanation that the customer gave")
    yield _gap("action taken, earlier reports, and whom to contact")
    yield "This draft describes records and asserts no guilt or intent."


def narrative(dossier: Dossier) -> str:
    opening = "Introduction\n" + _as_one_line(_introduction(dossier))
    closing = "Conclusion\n" + _as_one_line(_conclusion(dossier))
    room = MAX_CHARACTERS - len(opening) - len(closing) - HEADROOM
    body = []
    for payment in dossier.flagged:
        line = _as_one_line([_payment(payment, dossier)])
        room -= len(line) + 1
        if room < 0:
            body.append("Later payments are in the attachment.")
            break
        body.append(line)
    if dossier.unlisted:
        body.append("The findings hold further payments, which are not listed.")
    chronology = "\n".join(body) or _gap("the payments; no pattern was found in them")
    return f"{opening}\n\nChronology\n{chronology}\n\n{closing}\n"[:MAX_CHARACTERS]


def _as_one_line(sentences: Iterable[str]) -> str:
    """So that a name can neither drive a terminal nor pass for a line of the chronology."""
    return re.sub(r"[\t\n]", " ", UNSAFE.sub(" ", " ".join(sentences)))


def attachment(dossier: Dossier) -> tuple[str, str | None]:
    """The payments of the findings, and a warning if they don't all fit."""
    columns = [*Payment.model_fields, "for_subject"]
    lines = [_csv_line(columns)]
    for gap in dossier.gaps:  # the file travels without the narrative
        blanks = ["" for _ in columns[1:-1]]
        lines.append(_csv_line([gap, *blanks, "warning"]))
    size = len("".join(lines).encode()) + HEADROOM
    for written, payment in enumerate(dossier.flagged):
        cells = [str(value or "") for value in payment.model_dump(mode="json").values()]
        line = _csv_line([*cells, dossier.side(payment) or "between others"])
        size += len(line.encode())
        if size > MAX_ATTACHMENT_BYTES:
            return "".join(lines), f"The attachment was cut at its size limit, after {count(written, 'payment')}."
        lines.append(line)
    return "".join(lines), None


def _csv_line(cells: list[str]) -> str:
    file = io.StringIO()
    csv.writer(file).writerow(map(for_spreadsheet, cells))
    return file.getvalue()
