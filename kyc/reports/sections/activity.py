"""All of the subject's payments, summed in several ways."""

from collections.abc import Iterator

from kyc.domain.payments import Entry
from kyc.reports.case_file import CaseFile
from kyc.reports.directory import CASH
from kyc.reports.document import Block, Exhibit, Heading, Text
from kyc.reports.phrases import grouped, month_of, span, total
from kyc.reports.sections.tables import in_and_out, largest_groups, payments_grid
from kyc.text import capitalised, count, listing

NOT_RECORDED = "not recorded"


def by_month(file: CaseFile) -> Exhibit:
    months = sorted(grouped(file.payments("in", "out"), month_of).items())
    return Exhibit("Payments with others, by month", [in_and_out("Month", months, file.directory)])


def by_channel(file: CaseFile) -> Exhibit:
    channels = grouped(file.payments("in", "out"), lambda payment: payment.channel)
    groups = largest_groups(list(channels.values()), lambda own: own[0].channel or NOT_RECORDED, "Other channels")
    return Exhibit("Payments with others, by channel", [in_and_out("Channel", groups, file.directory)])


def by_party(file: CaseFile, payments: list[Entry], title: str) -> Exhibit:
    def name(own: list[Entry]) -> str:
        other = file.directory.other(own[0])
        accounts = listing(dict.fromkeys(filter(None, (file.directory.other(one).account for one in own))), 3)
        return other._replace(account=accounts).cell

    parties = grouped(payments, lambda payment: file.directory.other(payment).party)
    groups = largest_groups(list(parties.values()), name, "Other parties")
    return Exhibit(title, [in_and_out("Counterparty", groups, file.directory)])


def far_country(file: CaseFile, payment: Entry) -> str:
    if file.directory.other(payment).party == CASH:
        return "cash"
    return file.directory.far_country(payment) or NOT_RECORDED


def by_country(file: CaseFile) -> Exhibit:
    countries = grouped(file.payments("in", "out"), lambda payment: far_country(file, payment))
    groups = largest_groups(list(countries.values()), lambda own: far_country(file, own[0]), "Other countries")
    return Exhibit("Payments with others, by the other side's country", [in_and_out("Country", groups, file.directory)])


def overview(file: CaseFile, months: Exhibit) -> Text:
    everything = file.payments("in", "out", "own")
    if not everything:
        return Text("The records hold no payment of the subject's.")
    parts = []
    for way, payments in (("in", file.payments("in")), ("out", file.payments("out"))):
        parts.append(f"{len(payments):,} {way}" + (f" ({total(payments)})" if payments else ""))
    cites = [months]
    if own := file.payments("own"):
        parts.append(f"{len(own):,} between the subject's own accounts ({total(own)})")
        cites.append(Exhibit("Payments between the subject's own accounts", [payments_grid(own, file.directory)]))
    return Text(
        f"{capitalised(span(everything))} there were {count(len(everything), 'payment')}: {listing(parts)}.", cites
    )


def all_activity(file: CaseFile) -> Iterator[Block]:
    yield Heading("All activity")
    months = by_month(file)
    yield overview(file, months)
    with_others = file.payments("in", "out")
    if with_others:
        yield from (months, by_channel(file), by_party(file, with_others, "Payments with others, by counterparty"))
