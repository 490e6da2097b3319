"""Which way each row of a statement's table moved money. That can take a look at the whole file."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from kyc.data.importing.bank_words import signs_of
from kyc.data.importing.values import Signed
from kyc.errors import Refused
from kyc.text import fold, listing

MOST_FLAGS = 12
_BESIDE = {"CR": 1, "C": 1, "H": 1, "DR": -1, "DB": -1, "D": -1, "S": -1}
_MONEY_OUT = re.compile(
    r"\b(?:debit|withdrawal|purchase|sale|out|outgoing|fee|lastschrift|kartenzahlung|retrait|prelevement|compra|cargo"
    r"|addebito|prelievo|saque|afschrijving)\b"
)
_CARD_REPAID = re.compile(r"(?i)payment.{0,12}thank|^(?:online |mobile |autopay )?payment received|autopay payment")
_NEGATIVE = re.compile(r"[-−–(]")


class Sample(NamedTuple):
    """A row's cells, as far as they tell of its direction."""

    amount: str
    debit: str
    credit: str
    flag: str
    channel: str
    reference: str


class Directions:
    def __init__(
        self, samples: Iterable[Sample], has_flags: bool, is_of_a_card: bool, positive: str | None, file: str
    ) -> None:
        self._file = file
        self._positive = -1 if positive == "out" else 1
        self._is_told = bool(positive)
        self._flags: dict[str, Counter[bool]] = {}  # for each, how many of its amounts are negative and how many not
        self._debits: Counter[bool] = Counter()  # the same, for each of these columns
        self._credits: Counter[bool] = Counter()
        self._amounts: Counter[bool] = Counter()
        self._besides: set[int] = set()
        self._has_negatives = self._has_amounts = False
        self._has_a_repayment = False
        self._channels: set[str] = set()
        for sample in samples:
            self._observe(sample)
        self._signs = self._signs_of_flags(has_flags)
        is_mostly_charges = is_of_a_card and self._amounts[False] > self._amounts[True]
        if (self._has_a_repayment or is_mostly_charges) and not (self._is_told or self._signs or self._besides - {0}):
            raise Refused(
                f"{file} looks like a card's statement, on which purchases are positive. "
                "Add --positive out, or --positive in if they are not."
            )

    def _observe(self, sample: Sample) -> None:
        for text, counts in (
            (sample.debit, self._debits),
            (sample.credit, self._credits),
            (sample.amount, self._amounts),
        ):
            if text.strip("0.,-"):
                counts[bool(_NEGATIVE.search(text))] += 1
        if not sample.amount:
            return
        self._has_amounts = True
        is_negative = bool(_NEGATIVE.search(sample.amount))
        self._has_negatives |= is_negative
        if is_negative and _CARD_REPAID.search(sample.reference):
            self._has_a_repayment = True
        if sample.amount[-1] in "RrBbCDSH.)" and (beside := re.search(r"[\d\s(]([A-Za-z]{1,2})\W*$", sample.amount)):
            self._besides.add(_BESIDE.get(beside[1].upper(), 0))
        if sample.flag and (len(self._flags) <= MOST_FLAGS or sample.flag in self._flags):
            self._flags.setdefault(sample.flag, Counter())[is_negative] += 1
        if len(self._channels) < 200:
            self._channels.add(sample.channel)

    def _signs_of_flags(self, has_flags: bool) -> dict[str, int]:
        """None are needed where the amounts' own signs say the same. Elsewhere a minus is a reversal."""
        if not self._flags:
            return {}
        signs = signs_of(self._flags)
        if not signs:
            if has_flags and not self._has_negatives:
                raise Refused(
                    f"{self._file}: which of {listing(map(repr, list(self._flags)[:6]))} is money out isn't known. "
                    "Write them as debit and credit."
                )
            return {}
        outs = sum((self._flags[flag] for flag in signs if signs[flag] < 0), Counter[bool]())
        ins = sum((self._flags[flag] for flag in signs if signs[flag] > 0), Counter[bool]())
        if outs[True] > outs[False]:
            return {}
        if outs[True] and outs[True] == outs[False]:
            raise Refused(
                f"{self._file}: half of its debits have a minus, so it isn't clear which are reversals. "
                "To go by the signs alone, add --map direction=."
            )
        if ins[True] > ins[False]:  # a card's view, in which a credit is negative
            self._positive, self._is_told = -1, True
            return {}
        return signs

    @property
    def is_assumed(self) -> bool:
        """Nothing in the file marks any amount as money out."""
        is_marked = self._has_negatives or self._signs or self._besides - {0} or self._is_told
        return self._has_amounts and not is_marked

    def refuse_if_doubtful(self, balance_falls: bool) -> None:
        outward = sorted(channel for channel in self._channels if _MONEY_OUT.search(fold(channel)))
        if self.is_assumed and (balance_falls or outward):
            sign = "the balance falls" if balance_falls else f"some are of the type {outward[0][:40]!r}"
            raise Refused(
                f"{self._file}: no amount has a sign, yet {sign}, so their direction can't be told. "
                "Name its column with --map direction=COLUMN, or add --positive in or --positive out."
            )

    def amount_of(self, record: Mapping[str, Any]) -> Signed:
        """Negative for money out."""
        debit, credit = record.get("debit"), record.get("credit")
        if not (debit or credit):
            return self._single(record)
        paid_out, paid_in = _in_its_column(debit, self._debits, -1), _in_its_column(credit, self._credits, 1)
        if paid_in and paid_out:
            raise ValueError("it has both a debit and a credit")
        units = [written.unit for written in (debit, credit) if written and written.unit]
        return Signed(paid_in - paid_out, units[0] if units else None, None)

    def _single(self, record: Mapping[str, Any]) -> Signed:
        if "amount" not in record:
            raise ValueError("it has no amount")
        amount: Signed = record["amount"]
        if amount.flag:
            return amount._replace(value=abs(amount.value) * _BESIDE[amount.flag])
        if self._signs:
            if record.get("direction") not in self._signs:
                raise ValueError("it has no flag for its direction")
            return amount._replace(value=amount.value * self._signs[record["direction"]])
        # Where only credits are marked, what is bare is a debit.
        only_credits_are_marked = self._besides - {0} == {1} and not (self._has_negatives or self._is_told)
        return amount._replace(value=amount.value * (-1 if only_credits_are_marked else self._positive))


def _in_its_column(written: Signed | None, negatives: Counter[bool], sign: int) -> Decimal:
    """Some banks give a whole column a minus. There, as elsewhere, the odd one out is a reversal."""
    if not written:
        return Decimal(0)
    if written.flag:
        return abs(written.value) * _BESIDE[written.flag] * sign
    return -written.value if negatives[True] > negatives[False] else written.value
