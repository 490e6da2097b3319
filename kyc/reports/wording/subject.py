"""The subject and the amount, in words."""

import re
from collections.abc import Iterator
from decimal import Decimal

from kyc.domain.money import NO_CURRENCY, money
from kyc.reports.case_file import CaseFile
from kyc.reports.phrases import FLAGS, country_name, day_at, days_of, gap, grouped, span, stopped, total
from kyc.reports.wording.movements import both_ways
from kyc.text import capitalised, count, listing
from kyc.tools.customer import Account
from kyc.tools.owners import Owner, percent

ACCOUNTS_NAMED = 6
_IDENTIFYING = re.compile(
    r"(?:^|_)(?:passport|ssn|tin|ein|tax|national_id|id_number|registration|licen[cs]e|lei)(?:_|$)"
)


def documents(file: CaseFile) -> list[str]:
    further = file.profile.further if file.profile else {}
    numbers = [f"{name.replace('_', ' ')} {value}" for name, value in further.items() if _IDENTIFYING.search(name)]
    return [*(one.value for one in file.identifiers("document")), *numbers]


def who(file: CaseFile) -> Iterator[str]:
    profile = file.profile
    if not profile:
        yield f"The subject is {file.name}, whose holder is not in the records: {gap('the holder and their details')}."
        return
    name = profile.known_name or gap("name")
    if file.work.entity.label == "Account":
        yield f"The account is held by {file.directory.of_account(file.work.entity.id).short}."
    if file.is_a_company:
        yield f"{name} (customer {profile.id}) is a company, whose business is {file.business or gap('business')}."
    else:
        yield f"{name} (customer {profile.id}) was born on {profile.birth_date or gap('date of birth')}{_age(file)}."
        yield stopped(f"The occupation on record is {file.business or gap('occupation')}")
    if profile.employers:
        yield stopped(f"The employer is {listing(employer.name or employer.id for employer in profile.employers)}")
    addresses = [
        ", ".join(filter(None, [one.text, one.country and country_name(one.country)])) for one in file.facts.addresses
    ]
    yield f"The address is {'; '.join(addresses[:3]) or gap('address')}."
    if profile.country:
        yield f"The country on record is {country_name(profile.country)}."
    needed = "registration or tax number" if file.is_a_company else "identity document"
    yield f"Identification on file: {listing(documents(file), 5) or gap(needed)}."
    contacts = [f"{kind} {one.value}" for kind in ("phone", "email") for one in file.identifiers(kind)[:2]]
    if contacts:
        yield f"Contact details: {listing(contacts)}."
    flags = [FLAGS[flag] for flag in profile.flags if flag != "sanctioned"]  # that is a matter of its own
    if flags:
        yield f"{name} is {listing(flags)}."
    yield from owners(file)
    yield from _sharing(file)


def _age(file: CaseFile) -> str:
    born, days = (file.profile and file.profile.birth_date) or "", days_of(file.involved.payments)
    if not (days and re.fullmatch(r"\d{4}-\d\d-\d\d", born) and born < days[0]):
        return ""
    return f", and was {int(days[0][:4]) - int(born[:4]) - (days[0][5:] < born[5:])} when the activity began"


def _sharing(file: CaseFile) -> Iterator[str]:
    """With customers who are flagged or take part. A household is nobody's business."""
    told = {id for matter in file.matters for finding in matter.findings for id in finding.identifier_ids}
    ends = file.directory.ends(payment for matter in file.reported for payment in matter.payments)
    taking_part = {holder.id for end in ends for holder in end.holders}
    for identifier in file.identifiers():
        others = [party for party in identifier.shared_with if party.flags or party.id in taking_part]
        if others and identifier.id not in told:
            names = listing(party.title for party in others)
            yield f"The subject shares the {identifier.kind} {identifier.value} with {names}."


def owners(file: CaseFile) -> Iterator[str]:
    ownership = file.work.ownership
    if not ownership:
        return
    if not ownership.owners:
        yield f"No owner is recorded: {gap('beneficial owners')}."
        return
    named = []
    for owner in ownership.owners:
        if _is_principal(owner):
            marks = [percent(owner.share, owner.share_max), *(FLAGS[flag] for flag in owner.flags)]
            if owner.control:
                marks.append("with control")
            named.append(f"{owner.known_name or owner.id} ({', '.join(marks)})")
    if named:
        yield f"Its beneficial owners on record are {listing(named)}."
    else:
        yield "No individual is recorded as holding 25% or more of it."
    minor = [owner for owner in ownership.owners if not (owner.is_company or _is_principal(owner))]
    if minor:
        share = percent(sum(owner.share for owner in minor), min(100, sum(owner.share_max for owner in minor)))
        yield f"A further {share} is held by {listing(owner.title for owner in minor)}."
    companies = [owner.known_name or owner.id for owner in ownership.owners if owner.is_company]
    if companies:
        yield stopped(f"Shares are held through {listing(companies)}")
    if ownership.unexplained_share:
        yield f"The records don't show who holds {percent(ownership.unexplained_share, 0)} of it."


def _is_principal(owner: Owner) -> bool:
    return owner.beneficial or owner.possibly_beneficial or (owner.control and not owner.is_company)


def _account(account: Account) -> str:
    about = [account.kind, account.currency, account.opened_on and f"opened on {account.opened_on}"]
    said = ", ".join(filter(None, about))
    return f"{account.id} ({said})" if said else account.id


def relationship(file: CaseFile) -> Iterator[str]:
    held = [one for one in (file.work.profile.accounts if file.work.profile else []) if one.id in file.facts.accounts]
    used = {end for payment in file.involved.payments for end in (payment.from_account, payment.to_account)}
    if len(held) > ACCOUNTS_NAMED and used.intersection(file.facts.accounts):
        involved = listing((_account(account) for account in held if account.id in used), 2 * ACCOUNTS_NAMED)
        yield f"The subject holds {count(len(held), 'account')}. The activity ran through {involved}."
    elif held:
        verb = "account is" if len(held) == 1 else "accounts are"
        yield f"The subject's {verb} {listing(map(_account, held), ACCOUNTS_NAMED)}."
    if declared := file.on_file("expected_monthly_turnover"):
        unit = "" if re.search(r"[^\d.,]", declared) else "; the record names no currency"
        yield f"The declared monthly turnover is {declared}{unit}."
    if file.facts.data_end is not None:
        yield f"The records reviewed run from {day_at(file.facts.data_start)} to {day_at(file.facts.data_end)}."
    yield all_activity(file)


def all_activity(file: CaseFile) -> str:
    payments = file.payments("in", "out", "own")
    if not payments:
        return "The records hold no payment of the subject's."
    return f"Altogether, {span(payments)}, {file.name} {both_ways(payments, file.directory)}."


def in_dollars(file: CaseFile) -> Decimal | None:
    """The amount involved. None if there is none, or if a part of it has no rate."""
    worths = [payment.usd for payment in file.involved.counted]
    known = [worth for worth in worths if worth is not None]
    return sum(known, Decimal(0)) if known and len(known) == len(worths) else None


def how_much(file: CaseFile) -> Iterator[str]:
    """The one total, and how it was reached."""
    involved = file.involved
    if not involved.counted:
        return
    text = f"The total amount involved is {total(involved.counted)}"
    currencies = {payment.currency for payment in involved.counted}
    worth = in_dollars(file)
    if worth is not None and currencies != {"USD"}:
        text += f", worth {money(round(worth, 2), 'USD')} at the rates of those days"
    if not involved.has_uncounted:
        yield f"{text}, in {count(len(involved.counted), 'payment')}." if len(involved.counted) > 1 else f"{text}."
    else:
        yield f"{text}."
        sides = grouped(involved.counted, file.directory.side)
        counted = "within each stretch of activity only the larger side is counted"
        if len(sides) == 1 and len(involved.counted) == sum(
            file.directory.side(one) in sides for one in involved.payments
        ):
            counted = f"only the larger side, the money {next(iter(sides))}, is counted"
        dealt = capitalised(f"in this activity {file.name} {both_ways(involved.payments, file.directory)}")
        yield f"{dealt}; so that no money counts twice, {counted}."
    if NO_CURRENCY in currencies:
        yield f"The records give no currency for some of these amounts: {gap('currency')}."
