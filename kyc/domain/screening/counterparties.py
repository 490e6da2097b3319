"""Hits on the other side of a payment. They are about the customer who dealt with that party."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from kyc.domain.money import Money, by_currency
from kyc.domain.parties import Party
from kyc.domain.screening.hits import CustomerHit, Hit
from kyc.text import count, listing, name_key, quoted

PAYMENTS_LISTED = 50
LONGEST_SHOWN = 200  # characters of a reference
Where = Literal["name", "reference"]


class Wording(NamedTuple):
    """Something written on a payment."""

    where: Where
    text: str


class PaymentEnd(BaseModel):
    account: str | None
    holders: list[Party]
    names: list[str]  # that the payment or the account gives it

    @property
    def other_names(self) -> list[str]:
        """Its holders are screened as customers."""
        holders = {name_key(holder.name or "") for holder in self.holders}
        return [name for name in dict.fromkeys(self.names) if name_key(name) not in holders]


class NamingPayment(BaseModel):
    id: str
    day: str | None
    amount: Decimal | None
    currency: str
    reference: str | None
    payer: PaymentEnd
    payee: PaymentEnd


class CounterpartyHit(CustomerHit):
    """`customer` is the one who dealt with them. Where no holder is known it is the account, with that label."""

    counterparty: str
    where: Where
    counterparty_account: str | None
    payments: int
    payment_ids: list[str]  # the latest
    every_payment_id: list[str] = Field([], exclude=True)
    sent: list[Money]
    received: list[Money]
    first_day: str | None
    last_day: str | None

    @property
    def review_key(self) -> tuple[str, str]:
        """A verdict on an account's name holds for every customer who deals with that account."""
        is_the_accounts = self.where == "name" and self.counterparty_account
        party = str(self.counterparty_account) if is_the_accounts else self.customer.id
        return party, f"{self.hit.id} as {self.counterparty}"

    @property
    def whose(self) -> str:
        return f"Account {self.customer.id}" if self.label == "Account" else self.customer.title

    @property
    def shown(self) -> str:
        return self.counterparty if len(self.counterparty) <= LONGEST_SHOWN else f"{self.counterparty[:LONGEST_SHOWN]}…"

    def sentence(self) -> str:
        flows = []
        if self.sent:
            flows.append(f"paid {listing(map(str, self.sent))}")
        if self.received:
            flows.append(f"received {listing(map(str, self.received))}")
        days = (
            f"on {self.first_day}" if self.first_day == self.last_day else f"from {self.first_day} to {self.last_day}"
        )
        dealt = f"{self.whose} {' and '.join(flows) or 'dealt'} in {count(self.payments, 'payment')}"
        if self.first_day:
            dealt += f" {days}"
        account = f" (account {self.counterparty_account})" if self.counterparty_account else ""
        other = f"with {quoted(self.shown)}{account}"
        if self.where == "reference":
            other = f"with the reference {quoted(self.shown)}"
        standing = "a confirmed hit" if self.hit.status == "confirmed" else "a hit"
        return f"{dealt} {other}, {standing} on {self.hit.sentence()}"


class _Dealing(NamedTuple):
    label: str
    party_id: str
    wording: Wording
    other_account: str | None


def counterparty_hits(
    payments: Iterable[NamingPayment], hits: Mapping[Wording, Sequence[Hit]]
) -> list[CounterpartyHit]:
    """One for each customer, counterparty and entry."""
    dealings: dict[_Dealing, list[tuple[NamingPayment, bool]]] = defaultdict(list)
    parties: dict[_Dealing, Party] = {}
    for payment in payments:
        for near, far in ((payment.payer, payment.payee), (payment.payee, payment.payer)):
            for wording, account in _wordings(payment, near, far, hits):
                for label, party in _whose(near, far):
                    dealing = _Dealing(label, party.id, wording, account)
                    parties[dealing] = party
                    dealings[dealing].append((payment, near is payment.payer))
    found = []
    for dealing, own in dealings.items():
        found += [_summed(dealing, parties[dealing], own, hit) for hit in hits[dealing.wording]]
    return sorted(found, key=lambda one: (-one.hit.score, one.customer.id, one.counterparty, one.hit.id))


def _wordings(
    payment: NamingPayment, near: PaymentEnd, far: PaymentEnd, hits: Mapping[Wording, Sequence[Hit]]
) -> list[tuple[Wording, str | None]]:
    """What hits and concerns the near end, each with the other party's account."""
    named = [(name, far.account) for name in far.other_names]
    if near.holders:  # such as the one for whom a customer paid
        named += [(name, None) for name in near.other_names]
    found = [(Wording("name", name), account) for name, account in named if Wording("name", name) in hits]
    entries = {hit.id for wording, _ in found for hit in hits[wording]}
    reference = Wording("reference", payment.reference or "")
    if any(hit.id not in entries for hit in hits.get(reference, ())) and _answers_for_the_reference(near, payment):
        found.append((reference, far.account))
    return found


def _answers_for_the_reference(end: PaymentEnd, payment: NamingPayment) -> bool:
    """Each customer on the payment does. With none, each account."""
    if payment.payer.holders or payment.payee.holders:
        return bool(end.holders)
    return bool(end.account)


def _whose(near: PaymentEnd, far: PaymentEnd) -> list[tuple[str, Party]]:
    if near.holders:
        return [("Customer", holder) for holder in near.holders]
    return [("Account", Party(id=near.account or far.account or "not stated"))]


def _summed(dealing: _Dealing, party: Party, payments: list[tuple[NamingPayment, bool]], hit: Hit) -> CounterpartyHit:
    def total(is_sent: bool) -> list[Money]:
        return by_currency((one.amount, one.currency) for one, sent in payments if sent == is_sent and one.amount)

    in_order = sorted((payment for payment, _ in payments), key=lambda payment: (payment.day or "", payment.id))
    days = [payment.day for payment in in_order if payment.day]
    recipe = repr((hit.fingerprint, *dealing.wording)).encode("utf-8", "replace")
    return CounterpartyHit(
        customer=party,
        label=dealing.label,
        hit=hit.model_copy(update={"fingerprint": hashlib.sha256(recipe).hexdigest()[:16]}),
        counterparty=dealing.wording.text,
        where=dealing.wording.where,
        counterparty_account=dealing.other_account,
        payments=len(payments),
        payment_ids=[payment.id for payment in in_order[-PAYMENTS_LISTED:]],
        every_payment_id=[payment.id for payment in in_order],
        sent=total(is_sent=True),
        received=total(is_sent=False),
        first_day=days[0] if days else None,
        last_day=days[-1] if days else None,
    )
