"""Each matter in words: what happened, and why it is a concern."""

from collections.abc import Callable, Iterator, Sequence

from kyc.domain.payments import Entry
from kyc.reports.case_file import CaseFile
from kyc.reports.directory import CASH, SUBJECT, End
from kyc.reports.matters import Matter, MatterKind
from kyc.reports.phrases import country_name, dollars, flow, grouped, month_name, month_of, span, total
from kyc.reports.wording import sanctions
from kyc.reports.wording.movements import accounts, at_branches, both_ways
from kyc.text import capitalised, count, listing

CASH_REPORT_USD = 10_000

# The thresholds of the finding fill the braces.
_WHY: dict[MatterKind, str] = {
    "ring": "The money returned to its starting point within {window_days} days, and each transfer was {min_percent}% "
    "to {max_percent}% of the one before. Such round-tripping is consistent with layering, which disguises the "
    "origin of funds.",
    "chain": "Each transfer followed the one before within {gap_hours} hours, at {min_percent}% to {max_percent}% of "
    "its amount, for {min_hops} steps or more. This is consistent with layering, which puts distance between funds "
    "and their origin.",
    "bipartite": "The same group of accounts made {min_payments} or more one-off payments to the same second group "
    "within {window_days} days. This is consistent with parties acting together to spread funds.",
    "stack": "Groups of accounts passed funds on in layers, each of {min_payments} or more one-off payments within "
    "{window_days} days. This is consistent with layering, which disguises the origin of funds.",
    "scatter_gather": "One party's funds reached one recipient through {min_parties} or more intermediaries within "
    "{window_days} days. This is consistent with layering, which hides who paid whom.",
    "gather_scatter": "The account was paid by {min_parties} or more parties, and paid {min_parties} or more, within "
    "{window_days} days, which is not its usual business. This is consistent with pooling funds for others.",
    "fan_in": "The account was paid by {min_parties} or more parties within {window_days} days, none of them a "
    "regular payer of such sums, which is not its usual business. This is consistent with a funnel account.",
    "fan_out": "The account paid {min_parties} or more parties within {window_days} days, none of them a regular "
    "payee of such sums, which is not its usual business. This is consistent with dispersing funds to third parties.",
    "structuring": "Each item was between {min_usd} and {max_usd}, and {min_items} or more fell within {window_days} "
    "days. This is consistent with structuring: dividing cash so that no item goes above the {max_usd} threshold.",
    "pass_through": "At least {min_percent}% of what came in left again within {window_hours} hours. This is "
    "consistent with use of the account as a conduit for another's money.",
    "dormant_reactivation": "After {quiet_days} days or more without activity, {min_usd} or more moved within "
    "{window_days} days. This is out of pattern, and consistent with a change in who uses the account, or for what.",
    "shared_identity": "These details should belong to one person. Their use by several customers is consistent "
    "with false identities, or with accounts under one person's control.",
    "large_cash": "Cash came to more than {above_usd} in a single day.",
    "profile_deviation": "A month's receipts were more than {factor} times the turnover that the customer declared, "
    "and so don't fit the customer's known profile.",
    "high_risk_country": "The institution's country list rates the other side of these payments as high-risk or "
    "prohibited.",
}
_CASH_LAW = {
    "structuring": " Cash above it requires a currency transaction report, and evading that report is prohibited by "
    "31 U.S.C. 5324.",
    "large_cash": " That is the threshold for a currency transaction report (31 CFR 1010.311).",
}


def why(matter: Matter) -> str:
    if not matter.findings:
        return sanctions.why(matter)
    rule = matter.findings[0].thresholds
    values = {name: dollars(value) if name.endswith("_usd") else f"{value:g}" for name, value in rule.items()}
    text = _WHY[matter.kind].format(**values)
    if CASH_REPORT_USD in (rule.get("max_usd"), rule.get("above_usd")):
        text += _CASH_LAW[matter.kind]
    if not all(finding.amounts_compared for finding in matter.findings):
        text += " For want of an exchange rate or a currency, the amounts could not be held against this rule."
    elif "min_percent" in rule and len({payment.currency for payment in matter.payments}) > 1:
        text += " Amounts in different currencies were compared at the rates of those days."
    return text


def what_happened(matter: Matter, file: CaseFile) -> str:
    """One or two sentences, with the period and the sums."""
    if not matter.findings:
        return sanctions.what_happened(matter, file)
    if matter.kind == "shared_identity":
        return _shared_identity(matter, file)
    if not matter.payments:
        return "Its payments are no longer in the records."
    if matter.kind == "profile_deviation":
        return _turnover(matter, file)
    if matter.kind == "large_cash":
        return _daily_cash(matter, file)
    text = f"{capitalised(span(matter.payments))}, {_WHAT[matter.kind](matter, file)}."
    is_at_the_centre = matter.kind not in ("ring", "chain", "bipartite", "stack", "scatter_gather")
    if not (is_at_the_centre and _centre(matter, file).party == SUBJECT):
        text += f" In this, {file.name} {both_ways(matter.payments, file.directory)}."
    return text


def background(matter: Matter, file: CaseFile) -> Iterator[str]:
    """What puts the matter in proportion."""
    directory = file.directory
    if matter.kind == "structuring" and matter.is_own and matter.payments:
        side, ids = directory.side(matter.payments[0]), {payment.id for payment in matter.payments}
        usual = [one for one in file.payments(side) if one.channel == "cash" and one.id not in ids]
        noun = "cash deposit" if side == "in" else "cash withdrawal"
        yield f"Besides these, the records hold {flow(usual, noun) if usual else f'no {noun}'} of the subject's."
    others = [end for end in directory.ends(matter.payments) if end.party not in (SUBJECT, CASH)]
    customers = sum(bool(end.holders) for end in others)
    if customers and matter.findings and not matter.findings[0].is_of_a_rule:
        if len(others) == 1:
            yield f"{others[0].short} is also a customer of the institution."
        elif customers == len(others):
            yield f"All {customers:,} other parties are customers of the institution."
        else:
            yield f"The institution's customers include {customers:,} of the {len(others):,} other parties."


def _centre(matter: Matter, file: CaseFile) -> End:
    return file.directory.of_account(matter.findings[0].principal_accounts[0])


def _at_the_centre(matter: Matter) -> tuple[list[Entry], list[Entry]]:
    """What came in, and what went out."""
    centres = matter.findings[0].principal_accounts
    came = [payment for payment in matter.payments if payment.to_account in centres]
    return came, [payment for payment in matter.payments if payment.to_account not in centres]


def _parties(ends: Sequence[End]) -> str:
    """One is named; more are counted."""
    distinct = {end.party: end for end in ends}
    if len(distinct) == 1:
        return str(ends[0])
    return count(len(distinct), "different party", "different parties")


def _in_and_out(matter: Matter, file: CaseFile) -> str:
    came, left = _at_the_centre(matter)
    parts = []
    if came:
        payers = _parties([file.directory.payer(payment) for payment in came])
        parts.append(f"received {flow(came)} {'in' if payers == 'cash' else 'from'} {payers}")
    if left:
        payees = _parties([file.directory.payee(payment) for payment in left])
        parts.append(f"made {flow(left)} {'in' if payees == 'cash' else 'to'} {payees}")
    return f"{_centre(matter, file)} {' and '.join(parts)}"


def _waking(matter: Matter, file: CaseFile) -> str:
    quiet = matter.findings[0].description.rpartition(" after ")[2].replace("quiet days", "days without activity")
    return f"after {quiet} in {accounts(matter.findings[0].principal_accounts[:1])}, {_in_and_out(matter, file)}"


def _ring(matter: Matter, file: CaseFile) -> str:
    first, last = matter.payments[0], matter.payments[-1]
    return (
        f"funds moved in a circle of {count(len(matter.payments), 'transfer')}: {first.money} left "
        f"{file.directory.payer(first)}, and {last.money} came back to that account"
    )


def _chain(matter: Matter, file: CaseFile) -> str:
    first, last = matter.payments[0], matter.payments[-1]
    return (
        f"funds passed along a chain of {count(len(matter.payments), 'transfer')}: {first.money} left "
        f"{file.directory.payer(first)}, and {last.money} reached {file.directory.payee(last)}"
    )


def _layers(matter: Matter, file: CaseFile) -> str:
    payers = {payment.from_account for payment in matter.payments}
    payees = {payment.to_account for payment in matter.payments}
    transfers = count(len(matter.payments), "transfer")
    if matter.kind == "stack":
        return f"{transfers} carried funds through layers of accounts, {len(payers | payees):,} in all"
    return f"{count(len(payers), 'account')} made {flow(matter.payments, 'transfer')} to {len(payees):,} others"


def _relay(matter: Matter, file: CaseFile) -> str:
    source, sink = matter.findings[0].principal_accounts[:2]
    scattered = [payment for payment in matter.payments if payment.from_account == source]
    gathered = [payment for payment in matter.payments if payment.from_account != source]
    relays = {file.directory.payee(payment).party for payment in scattered}
    among_them = ", the subject among them" if SUBJECT in relays else ""
    return (
        f"{file.directory.of_account(source)} paid {total(scattered)} to {len(relays):,} intermediaries"
        f"{among_them}, who paid {total(gathered)} to {file.directory.of_account(sink)}"
    )


def _cash(matter: Matter, file: CaseFile) -> str:
    deposits = [payment for payment in matter.payments if payment.to_account in _principals(matter)]
    withdrawals = [payment for payment in matter.payments if payment.to_account not in _principals(matter)]
    parts = []
    if deposits:
        parts.append(f"{flow(deposits, 'cash deposit')} into {accounts(one.to_account for one in deposits)}")
    if withdrawals:
        sources = accounts(one.from_account for one in withdrawals)
        parts.append(f"{flow(withdrawals, 'cash withdrawal')} from {sources}")
    verb = "was" if len(matter.payments) == 1 else "were"
    return f"there {verb} {' and '.join(parts)} of {_centre(matter, file).short}{at_branches(matter.payments)}"


def _principals(matter: Matter) -> set[str]:
    return {account for finding in matter.findings for account in finding.principal_accounts}


def _daily_cash(matter: Matter, file: CaseFile) -> str:
    days = []
    for finding in matter.findings:
        payments = [payment for payment in matter.payments if payment.id in finding.transaction_ids]
        if payments:
            way = "paid in" if payments[0].to_account in finding.principal_accounts else "taken out"
            days.append(f"{total(payments)} {way} {span(payments)} ({count(len(payments), 'item')})")
    return f"A day's cash of {file.name} came to {listing(days)}."


def _turnover(matter: Matter, file: CaseFile) -> str:
    by_month = grouped(matter.payments, month_of)
    months = [f"{total(payments)} in {month_name(month)}" for month, payments in by_month.items()]
    declared = file.on_file("expected_monthly_turnover")
    against = f", against a declared monthly turnover of {declared}" if declared else ""
    return f"{capitalised(file.name)} received {listing(months)}{against}."


def _risky_countries(matter: Matter, file: CaseFile) -> str:
    places = []
    for finding in matter.findings:  # "A had 2 payments with IR, rated high, during 2025-03"
        code, rating, _ = finding.description.rpartition(" with ")[2].split(", ")
        places.append(f"{country_name(code)} ({rating})")
    return f"{file.name} {both_ways(matter.payments, file.directory)} with {listing(dict.fromkeys(places))}"


def _shared_identity(matter: Matter, file: CaseFile) -> str:
    finding = matter.findings[0]
    shared = [one for one in file.identifiers() if one.id in finding.identifier_ids]
    details = [f"the {'identity document' if one.kind == 'document' else one.kind} {one.value}" for one in shared]
    own = file.profile.id if file.profile else None
    particulars = {sharer.id: sharer for sharer in file.facts.sharers}
    others = []
    for party in finding.customers:
        if party.id != own:
            about = [f"customer {party.id}", *party.flags]
            if sharer := particulars.get(party.id):
                born = f"born on {sharer.birth_date}" if sharer.birth_date else ""
                about += [born, *(f"at {address}" for address in sharer.addresses[:1]), accounts(sharer.accounts)]
            others.append(f"{party.known_name or 'a customer'} ({'; '.join(filter(None, about))})")
    what = listing(details) or "identity details"
    return f"The records of {file.name} share {what} with those of {listing(others, 20)}."


_WHAT: dict[MatterKind, Callable[[Matter, CaseFile], str]] = {
    "ring": _ring,
    "chain": _chain,
    "bipartite": _layers,
    "stack": _layers,
    "scatter_gather": _relay,
    "gather_scatter": _in_and_out,
    "fan_in": _in_and_out,
    "fan_out": _in_and_out,
    "pass_through": _in_and_out,
    "dormant_reactivation": _waking,
    "structuring": _cash,
    "high_risk_country": _risky_countries,
}
