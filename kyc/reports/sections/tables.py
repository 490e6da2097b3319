"""Tables of payments. However long they are, their rows add up to their totals."""

from collections.abc import Callable, Sequence

from kyc.domain.payments import Entry
from kyc.reports.directory import Directory, Side
from kyc.reports.document import Grid
from kyc.reports.phrases import grouped, largest_first, total
from kyc.text import count

MAX_ROWS = 300
MAX_GROUPS = 15
_TOTALS: dict[Side, str] = {
    "in": "Received by the subject",
    "out": "Paid by the subject",
    "own": "Between the subject's accounts",
}


def payments_grid(payments: Sequence[Entry], directory: Directory) -> Grid:
    rows = []
    for number, payment in enumerate(payments[:MAX_ROWS], 1):
        branch = payment.branch and f"{payment.branch} branch"
        how = ", ".join(filter(None, [payment.id, payment.channel, branch, payment.reference]))
        ends = directory.payer(payment).cell, directory.payee(payment).cell
        rows.append([str(number), payment.day, *ends, how, payment.money])
    rest = payments[MAX_ROWS:]
    if rest:
        rows.append(["", "", "", "", f"{count(len(rest), 'later payment')}, not listed", total(rest)])
    sides = grouped(payments, directory.side)
    totals = [
        [f"{name}, in {count(len(sides[side]), 'payment')}", total(sides[side])]
        for side, name in _TOTALS.items()
        if side in sides
    ]
    if "others" in sides:
        totals.append([f"Between others: {count(len(sides['others']), 'payment')}", "not added"])
    return Grid(["No.", "Date", "From", "To", "Payment", "Amount"], rows, ["Amount"], totals)


def in_and_out(
    first_column: str,
    groups: Sequence[tuple[str, list[Entry]]],
    directory: Directory,
) -> Grid:
    """`groups` hold only payments with other parties."""

    def cells(payments: list[Entry]) -> list[str]:
        sides = grouped(payments, directory.side)
        came, left = sides.get("in", []), sides.get("out", [])
        return [f"{len(came):,}", total(came), f"{len(left):,}", total(left)]

    columns = [first_column, "Payments in", "Received", "Payments out", "Paid"]
    everything = [payment for _, payments in groups for payment in payments]
    return Grid(columns, [[name, *cells(own)] for name, own in groups], columns[1:], [["Total", *cells(everything)]])


def largest_groups(
    groups: Sequence[list[Entry]], name: Callable[[list[Entry]], str], others: str
) -> list[tuple[str, list[Entry]]]:
    """The largest by name, and the rest as one."""
    ordered = largest_first(groups)
    named = [(name(group), group) for group in ordered[:MAX_GROUPS]]
    rest = ordered[MAX_GROUPS:]
    if rest:
        named.append((f"{others}: {len(rest):,}", [payment for group in rest for payment in group]))
    return named
