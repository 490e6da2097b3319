"""What a bank has on file beside its payments: occupations, declared turnover, reviews, balances, names on wires.

It is all added to a finished bank, by chance of its own, so that it changes no id, amount or planted pattern.
"""

import random
from collections import defaultdict
from datetime import timedelta

from faker import Faker

from kyc.data.synthetic.bank import DAY, MONTH_STARTS, OPENING_RATES, YEAR_START, Account, Bank, Party, Payment
from kyc.domain.screening.entries import Entry

RETIRING_AGE = 67
STUDYING_AGE = 24
OCCUPATIONS = {
    "retail": ("Shop assistant", "Cashier", "Store manager", "Warehouse worker"),
    "property": ("Estate agent", "Property manager", "Caretaker"),
    "services": ("Accountant", "Nurse", "Teacher", "Software developer", "Lawyer", "Driver", "Chef"),
    "construction": ("Electrician", "Carpenter", "Plumber", "Site manager"),
    "manufacturing": ("Machinist", "Engineer", "Welder", "Technician"),
}
WITHOUT_EMPLOYER = ("Self-employed", "Homemaker", "Unemployed")
REVIEW_YEARS = {"high": 1, "medium": 3, "low": 5}
FOREIGN = {"DE": "de_DE", "GB": "en_GB", "FR": "fr_FR", "IT": "it_IT", "NL": "nl_NL", "TR": "tr_TR", "IN": "en_IN"}
FOREIGN_SHARE = 0.3  # of the outside accounts that businesses trade with


def add_particulars(bank: Bank) -> None:
    chance = random.Random(f"particulars {bank.seed}")
    _describe_customers(bank, chance)
    abroad = _move_abroad(bank, chance)
    _list_a_supplier(bank, abroad)
    for payment in bank.payments:
        if payment.channel == "card":
            payment.reference = f"POS {chance.randrange(10_000):04}"
    _give_opening_balances(bank, chance)


def _dollars(payment: Payment) -> float:
    return payment.cents / 100 * OPENING_RATES[payment.currency]


def _describe_customers(bank: Bank, chance: random.Random) -> None:
    """Customers declare their ordinary income, so a planted pattern stands out from it."""
    planted = {payment for plant in bank.plants if not plant.twin for payment in plant.payments}
    income: dict[Party, float] = defaultdict(float)
    for payment in bank.payments:
        holder = payment.target and payment.target.owner
        is_own_move = payment.source and payment.source.owner is holder
        if holder and payment not in planted and not is_own_move:
            income[holder] += _dollars(payment)
    year_end = YEAR_START.date() + timedelta(days=364)
    for party in bank.parties:
        if not party.banks_here:
            continue
        risk = _risk_rating(party, chance)
        monthly = income[party] / len(MONTH_STARTS) * chance.uniform(0.8, 1.4)
        lateness = 1.6 if chance.random() < 0.2 else 1
        reviewed = year_end - timedelta(days=round(chance.uniform(0, 365 * REVIEW_YEARS[risk] * lateness)))
        opened = min((account.opened_on for account in party.accounts if account.opened_on), default=reviewed)
        party.particulars = {
            "occupation": _occupation(party, chance),
            "risk_rating": risk,
            "expected_monthly_turnover": max(500, int(round(monthly / 500) * 500)),
            "last_review": str(max(reviewed, opened)),
        }


def _risk_rating(party: Party, chance: random.Random) -> str:
    if party.is_pep or party.sanctioned:
        return "high"
    is_raised = party.on_watchlist or party.kind == "company"
    return chance.choices(["high", "medium", "low"], (25, 55, 20) if is_raised else (1, 14, 85))[0]


def _occupation(party: Party, chance: random.Random) -> str | None:
    if not party.birth_date:
        return None
    if party.employer:
        return chance.choice(OCCUPATIONS.get(party.employer.industry or "", OCCUPATIONS["services"]))
    age = YEAR_START.year - party.birth_date.year
    if age >= RETIRING_AGE:
        return "Retired"
    return "Student" if age <= STUDYING_AGE else chance.choice(WITHOUT_EMPLOYER)


def _move_abroad(bank: Bank, chance: random.Random) -> list[Account]:
    """Some suppliers and clients become foreign firms. Planted and ordinary ones are as likely to."""
    at_home = {"Salary", "Rent"}
    local: set[Account | None] = set()
    for payment in bank.payments:
        if payment.channel == "card" or payment.reference in at_home:
            local.update((payment.source, payment.target))
    fakers = {country: Faker(locale) for country, locale in FOREIGN.items()}
    for faker in fakers.values():
        faker.seed_instance(chance.getrandbits(64))
    candidates = [account for account in bank.accounts if not account.owner and account not in local]
    abroad = chance.sample(candidates, max(1, round(len(candidates) * FOREIGN_SHARE)))
    for account in abroad:
        account.country = chance.choice(list(FOREIGN))
        account.name = fakers[account.country].company()
    return abroad


def _list_a_supplier(bank: Bank, abroad: list[Account]) -> None:
    """The foreign firm that the fewest customers pay, under a name that no real one has."""
    payments: dict[Account, list[Payment]] = {account: [] for account in abroad}
    for payment in bank.payments:
        if payment.target in payments and payment.source and payment.source.owner:
            payments[payment.target].append(payment)
    paid = [account for account in abroad if payments[account]]
    if not paid:
        return
    supplier = min(paid, key=lambda account: (len({one.source for one in payments[account]}), account.id))
    supplier.name = "Zorvetta Marine Trdg Ltd"
    entry = Entry(id=f"DEMO-{len(bank.listed) + 1}", name="ZORVETTA MARINE TRADING LIMITED", kind="company")
    bank.listed.append(entry.model_copy(update={"programmes": ["INVENTED"]}))


def _give_opening_balances(bank: Bank, chance: random.Random) -> None:
    """Enough that no account is ever overdrawn. A payment in another currency counts at the month's rate."""
    balances: dict[Account, float] = defaultdict(float)
    lowest: dict[Account, float] = defaultdict(float)
    for payment in bank.payments:
        month = sum(start <= payment.time // DAY for start in MONTH_STARTS) - 1
        for account, sign in ((payment.source, -1), (payment.target, 1)):
            if account and account.owner:
                rate = bank.rates[payment.currency][month] / bank.rates[account.currency][month]
                # What comes in another currency isn't counted on, so the balance holds in each currency too.
                if sign < 0 or payment.currency == account.currency:
                    balances[account] += sign * payment.cents / 100 * rate
                lowest[account] = min(lowest[account], balances[account])
    for account in bank.accounts:
        if account.owner:
            is_new = account.opened_on and account.opened_on >= YEAR_START.date()
            cushion = 0 if is_new and not lowest[account] else chance.lognormvariate(6.5, 1)
            account.opening_balance = round(cushion - lowest[account], 2)
