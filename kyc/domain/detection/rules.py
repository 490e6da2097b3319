"""Three rules that compare a total with a line: a day's cash, the declared turnover, and high-risk countries."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from kyc.domain.detection.books import Books, Leg, transfers_of
from kyc.domain.detection.findings import Draft, ScorePart, comparable, flow, in_dollars, worth
from kyc.domain.payments import DAY, Transfer
from kyc.domain.screening.countries import country_code
from kyc.domain.thresholds import CountryRule, LargeCashRule, ProfileRule
from kyc.text import count

HIGH_RISK = ("high", "prohibited")
_EPOCH = date(1970, 1, 1)


def local_day(transfer: Transfer) -> date:
    """In the time zone that the payment was recorded in."""
    return _EPOCH + timedelta(days=(transfer.time + transfer.offset) // DAY)


def _total(transfers: list[Transfer]) -> float:
    return round(sum(map(worth, transfers)), 6)  # so that cents which add up to the line are not above it


def large_cash(account: str, books: Books, rule: LargeCashRule) -> Iterator[Draft]:
    """One person's cash of one day over all their accounts, in and out apart."""
    for accounts in books.holdings(account):
        for inward, way in ((True, "paid in"), (False, "taken out")):
            by_day = defaultdict(list)
            for transfer in books.cash(accounts, inward):
                by_day[local_day(transfer)].append(transfer)
            for day, transfers in by_day.items():
                own = dict.fromkeys(t.target if inward else t.source for t in transfers)
                if account not in own or _total(transfers) <= rule.above_usd:
                    continue
                signs = []
                if all(worth(transfer) <= rule.above_usd for transfer in transfers):
                    signs.append(ScorePart("no single item is above the line", 20))
                text = f"cash {way} on {day} was above the reporting threshold, in {count(len(transfers), 'item')}"
                draft = flow("large_cash", text, transfers, own, signs, in_dollars(transfers))
                draft.finding.occurrence = f"cash {way} {day}"
                yield draft


def profile_deviation(account: str, books: Books, rule: ProfileRule) -> Iterator[Draft]:
    """A calendar month in which a customer took in far more than the monthly turnover that they declared."""
    for customer, declared in books.declared(account).items():
        if declared.monthly is None:
            continue
        accounts = books.accounts_of(customer)
        by_month = defaultdict(list)
        for transfer in sorted(t for own in accounts for t in transfers_of(books.legs(own, inward=True))):
            if transfer.source not in accounts:
                by_month[f"{local_day(transfer):%Y-%m}"].append(transfer)
        for month, transfers in by_month.items():
            own = dict.fromkeys(transfer.target for transfer in transfers)
            # The declared sum names no currency: it is taken as that of the payments if they have only one.
            is_uniform = len({transfer.currency for transfer in transfers}) == 1
            came = round(sum(t.amount for t in transfers), 6) if is_uniform else _total(transfers)
            if account not in own or _total(transfers) < rule.min_usd or came <= rule.factor * declared.monthly:
                continue
            signs = []
            if came > 5 * rule.factor * declared.monthly:
                signs.append(ScorePart("five times the threshold", 10))
            text = f"what came in during {month} was over {rule.factor:g} times the declared monthly turnover"
            draft = flow("profile_deviation", text, transfers, own, signs, in_dollars(transfers))
            draft.finding.occurrence = f"turnover {month}"
            yield draft


def is_high_risk(country: str | None, levels: Mapping[str, str]) -> bool:
    return bool(country) and levels.get(country_code(country) or "") in HIGH_RISK


def high_risk_country(account: str, books: Books, rule: CountryRule) -> Iterator[Draft]:
    """An account's payments with one country, in one calendar month."""
    levels = books.country_levels
    if not levels:
        return
    is_ours = books.party(account).kind == "customer"
    legs = sorted(books.legs(account, inward=True) + books.legs(account, inward=False))
    books.read_declared(leg.party.id for leg in legs if leg.party.kind == "customer")
    groups = defaultdict(list)
    for leg in legs:
        if is_ours or leg.party.kind != "customer":  # else it is the customer's conduct, seen from outside
            country = _far_country(leg, books)
            if is_high_risk(country, levels):
                groups[str(country_code(country)), f"{local_day(leg.transfer):%Y-%m}"].append(leg.transfer)
    for (code, month), transfers in groups.items():
        if _total(transfers) < rule.min_usd:
            continue
        signs = [ScorePart("the country is prohibited", 30)] if levels[code] == "prohibited" else []
        text = f"{account} had {count(len(transfers), 'payment')} with {code}, rated {levels[code]}, during {month}"
        yield flow("high_risk_country", text, transfers, [account], signs, comparable(transfers))


def _far_country(leg: Leg, books: Books) -> str | None:
    """As the payment states it, or else the country of the customer on the other side."""
    stated = leg.transfer.from_country if leg.inward else leg.transfer.to_country
    return stated or books.country_of(leg.party)
