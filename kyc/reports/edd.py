"""The enhanced due diligence review: what the customer declared, beside what the accounts show."""

from collections.abc import Iterator

from kyc.domain.money import by_currency, money
from kyc.domain.payments import Entry
from kyc.reports.case_file import CaseFile
from kyc.reports.directory import CASH
from kyc.reports.document import Block, Document, Grid, Heading, Pairs, Text, plain
from kyc.reports.phrases import country_name, days_of, flow, gap, grouped, largest_first, month_of, total
from kyc.reports.sections import activity, documents, history, parties
from kyc.reports.sections.findings import Findings
from kyc.reports.wording.sanctions import who_they_are
from kyc.text import count, listing

NOT_RECORDED = "not recorded"
NAMED = 3


def edd_review(file: CaseFile) -> Document:
    findings = Findings(file)
    summary = [
        ("Why the review", history.why_opened(file)),
        ("Risk", parties.risk(file) + _next_review(file)),
        ("Findings", findings.summary(most=None)),
        ("Decision", history.decision(file)),
        *history.since(file),
    ]
    months = activity.by_month(file)
    blocks: list[Block] = [Pairs(summary, is_summary=True), *parties.record(file)]
    blocks += [Heading("The profile beside the activity"), activity.overview(file, months), _beside(file), months]
    blocks += [*_funds(file), *parties.ownership(file), Heading("Screening"), *parties.screening(file)]
    blocks += [
        Heading("Shared identifiers"),
        *parties.identifiers(file),
        Heading("Geography"),
        activity.by_country(file),
    ]
    blocks += [Heading("Adverse media"), *documents.for_review(file)]
    blocks += [*history.not_checked(file), *history.steps_and_notes(file), Heading("Recommendation")]
    blocks += [
        Text(gap("whether to keep, restrict or end the relationship, and on what conditions")),
        *history.signatures(),
    ]
    review = history.document(file, "Enhanced due diligence review", blocks)
    if any(step.outcome == "SAR recommended" for step in file.case.steps):
        review.caveats = [
            *review.caveats,
            "This review shows that a SAR was recommended. Share it only with those who may know.",
        ]
    return review


def _next_review(file: CaseFile) -> list[Text]:
    risk = file.work.risk
    texts = []
    if risk and risk.rating_on_file and risk.rating_on_file.lower() != risk.rating:
        texts.append(Text(f"The rating on file is {risk.rating_on_file}, and this review doesn't change it."))
    if risk and risk.next_review_on_file:
        due = "is overdue since" if risk.next_review_on_file < file.facts.taken_at[:10] else "falls due on"
        texts.append(Text(f"At the rating on file, the next review {due} {risk.next_review_on_file}."))
    if risk and risk.next_review:
        due = f"is overdue since {risk.next_review}" if risk.is_overdue else f"falls due on {risk.next_review}"
        texts.append(Text(f"The last review was on {risk.last_review}. At the assessed rating, the next {due}."))
    return texts


def _beside(file: CaseFile) -> Grid:
    came, with_others = file.payments("in"), file.payments("in", "out")
    profile, risk = file.profile, file.work.risk
    employers = [f"employed by {one.name or one.id}" for one in (profile.employers if profile else [])]
    payers = largest_first(grouped(came, lambda payment: file.directory.payer(payment).party).values())
    largest = "; ".join(f"{file.directory.payer(own[0]).short}, {total(own)}" for own in payers[:NAMED])
    countries = grouped(with_others, lambda payment: activity.far_country(file, payment)).keys() - {"cash"}
    business = "; ".join(filter(None, [file.business, *employers]))
    home = country_name(profile.country) if profile and profile.country else None
    rows = [
        ("Monthly turnover", file.on_file("expected_monthly_turnover"), _monthly(came, with_others)),
        ("Occupation or business", business, f"Largest payers: {largest}" if largest else ""),
        ("Cash", file.on_file("expected_cash", "expected_monthly_cash"), _cash(file)),
        ("Country", home, f"Other sides: {listing(sorted(countries))}" if countries else ""),
    ]
    if risk:
        rows.append(("Risk rating", risk.rating_on_file, f"Assessed as {risk.rating}"))
    cells = [[name, declared or NOT_RECORDED, seen or "none"] for name, declared, seen in rows]
    return Grid(["", "On file", "In the accounts"], cells)


def _monthly(came: list[Entry], everything: list[Entry]) -> str:
    """Averaged over the calendar months from the first payment to the last."""
    dated = [payment for payment in came if payment.timestamp]
    if not dated:
        return ""
    days = days_of(everything)
    first, last = (int(day[:4]) * 12 + int(day[5:7]) for day in (days[0], days[-1]))
    months = last - first + 1
    sums = by_currency((payment.amount, payment.currency) for payment in dated)
    average = listing(money(round(one.amount / months, 2), one.currency) for one in sums)
    peak = largest_first(grouped(dated, month_of).values())[0]
    most = f"the most was {total(peak)}, in {month_of(peak[0])}"
    return f"Received {average} a month on average, over {count(months, 'month')}; {most}"


def _cash(file: CaseFile) -> str:
    parts = []
    for noun, payments in (("deposit", file.payments("in")), ("withdrawal", file.payments("out"))):
        cash = [payment for payment in payments if file.directory.other(payment).party == CASH]
        if cash:
            parts.append(flow(cash, noun))
    if not parts and any(payment.channel is None for payment in file.payments("in", "out")):
        return "unknown: the channel is not always recorded"
    return "; ".join(parts)


def _funds(file: CaseFile) -> Iterator[Block]:
    yield Heading("Source and use of funds")
    declared = file.on_file("source_of_funds", "source_of_wealth")
    yield Text(f"The declared source is: {declared or gap('source of funds and of wealth, and the proof of it')}")
    if file.notes:
        yield Text("What was learned in this case is under “Decisions and notes”.", tone="quiet")
    for title, payments in (
        ("Where the money came from", file.payments("in")),
        ("Where it went", file.payments("out")),
    ):
        if payments:
            yield activity.by_party(file, payments, title)
    yield from plain(who_they_are(file.directory.ends(file.payments("in", "out")), file))
