"""What the detectors couldn't check because the data doesn't record it."""

from dataclasses import dataclass

from pydantic import BaseModel

from kyc.domain.detection.findings import Kind
from kyc.text import count


class BlindSpot(BaseModel):
    kinds: list[Kind]  # the patterns on which it bears
    text: str


@dataclass
class Unrecorded:
    """How many of the accounts examined lack each fact."""

    channel: int = 0
    currency: int = 0
    opening_date: int = 0  # only of those that pass money on, since it matters for no other
    earlier_history: int = 0  # they begin with large sums, and may have been dormant before

    def blind_spots(self) -> list[BlindSpot]:
        spots = []
        if self.channel:
            text = (
                f"Structuring could not be checked in payments whose channel is not recorded, at "
                f"{count(self.channel, 'account')}: cash can't be told from a transfer."
            )
            spots.append(BlindSpot(kinds=["structuring", "large_cash"], text=text))
        if self.currency:
            text = (
                f"Thresholds in dollars could not be checked for payments whose currency is not recorded, at "
                f"{count(self.currency, 'account')}: their amounts were taken at face value."
            )
            spots.append(
                BlindSpot(kinds=["structuring", "pass_through", "dormant_reactivation", "large_cash"], text=text)
            )
        if self.opening_date:
            text = (
                f"Whether a pass-through account is new could not be checked for "
                f"{count(self.opening_date, 'account')}: the opening date is not recorded."
            )
            spots.append(BlindSpot(kinds=["pass_through"], text=text))
        return spots
