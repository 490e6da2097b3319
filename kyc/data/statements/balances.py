"""Whether a statement's entries explain its balances."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal

from kyc.data.statements.entries import Balance, End, Entry
from kyc.domain.money import NO_CURRENCY, money
from kyc.text import count

MOST_SHOWN = 5
MOST_UNPAIRED = 100_000


class Reconciliation:
    """Opening balance plus entries equals closing balance, for each statement that gives both."""

    def __init__(self) -> None:
        self._balances: dict[str, Balance] = {}
        self._net: dict[str | None, Decimal] = defaultdict(Decimal)
        self._sound = 0
        self._unsound = 0
        self._warnings: list[str] = []

    def take(self, event: Entry | Balance | End) -> None:
        if isinstance(event, Entry):
            self._net[event.currency] += event.amount
        elif isinstance(event, Balance):
            self._balances[event.which] = event
        else:
            if len(self._balances) == 2:
                self._judge(event, self._balances["opening"], self._balances["closing"])
            self._balances.clear()
            self._net.clear()

    def _judge(self, end: End, opening: Balance, closing: Balance) -> None:
        currency = opening.currency or NO_CURRENCY
        net = self._net[opening.currency] if opening.currency else sum(self._net.values())
        expected = opening.amount + net
        if (expected, opening.currency) == (closing.amount, closing.currency):
            self._sound += 1
            return
        self._unsound += 1
        if len(self._warnings) < MOST_SHOWN:
            whose = f" of {end.account}" if end.account else ""
            self._warnings.append(
                f"Warning: the balances{whose} do not reconcile. The opening {money(opening.amount, currency)} and the "
                f"entries make {money(expected, currency)}, but it closes at "
                f"{money(closing.amount, closing.currency or NO_CURRENCY)}. Entries may be missing."
            )

    def notes(self) -> list[str]:
        notes = list(self._warnings)
        if self._unsound > MOST_SHOWN:
            notes.append(f"Nor do those of {count(self._unsound - MOST_SHOWN, 'further statement')}.")
        if self._sound:
            notes.append(f"The opening and closing balances reconcile in {count(self._sound, 'statement')}.")
        return notes


@dataclass
class _Reading:
    """One way to read a column of balances, and where it breaks."""

    is_newest_first: bool
    sign: int  # -1 where the balance is what the holder owes
    breaks: int = 0
    first_break: str = ""


class RunningBalance:
    """Follows the balance that a table gives beside its rows. Some give it only on each day's last row."""

    def __init__(self) -> None:
        self._readings = [_Reading(newest, sign) for sign in (1, -1) for newest in (False, True)]
        self._last: tuple[int, Decimal, Decimal] | None = None  # a line, its amount and its balance
        self._between = Decimal(0)
        self._steps = 0
        # In any order of rows, each balance after one row is the balance before another.
        self._unpaired: Counter[Decimal] | None = Counter()

    def take(self, line: int, amount: Decimal, balance: Decimal | None) -> None:
        if balance is None:
            self._between += amount
            self._unpaired = None
            return
        if self._last:
            self._steps += 1
            for reading in self._readings:
                self._step(reading, line, amount, balance)
        self._last = line, amount, balance
        self._between = Decimal(0)
        self._pair(balance, 1)
        self._pair(balance - amount, -1)

    def _step(self, reading: _Reading, line: int, amount: Decimal, balance: Decimal) -> None:
        assert self._last
        last_line, last_amount, last_balance = self._last
        if reading.is_newest_first:
            gap = last_balance - balance - reading.sign * (last_amount + self._between)
        else:
            gap = balance - last_balance - reading.sign * (amount + self._between)
        if gap:
            reading.breaks += 1
            if not reading.first_break:
                reading.first_break = f"between line {last_line} and line {line}, by {money(gap, NO_CURRENCY)}"

    def _pair(self, balance: Decimal, change: int) -> None:
        if self._unpaired is None:
            return
        self._unpaired[balance] += change
        if not self._unpaired[balance]:
            del self._unpaired[balance]
        if len(self._unpaired) > MOST_UNPAIRED:
            self._unpaired = None

    @property
    def _best(self) -> _Reading:
        return min(self._readings, key=lambda reading: reading.breaks)

    @property
    def is_checked(self) -> bool:
        return self._steps > 0

    @property
    def rises_with_the_amounts(self) -> bool:
        holds_in_some_order = self._unpaired is not None and sum(map(abs, self._unpaired.values())) <= 2
        return holds_in_some_order or (not self._best.breaks and self._best.sign > 0)

    @property
    def falls_at_some_row(self) -> bool:
        """Whether some amount is taken off the balance, as far as unsigned amounts can show."""
        return not self.rises_with_the_amounts and any(r.breaks < self._steps for r in self._readings if r.sign < 0)

    def warning(self) -> str | None:
        best = self._best
        if self.rises_with_the_amounts or not best.breaks:
            return None
        others = f", and at {count(best.breaks - 1, 'further place')}" if best.breaks > 1 else ""
        return f"Warning: the running balance does not add up {best.first_break}{others}. Rows may be missing."
