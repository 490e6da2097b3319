"""Which statements have shown a payment, kept on it in `kyc_sightings`."""

from typing import Literal, NamedTuple, cast

End = Literal["from", "to"]


class Sighting(NamedTuple):
    by: int  # the import's number
    end: End  # whose statement it was: the payer's or the payee's
    layout: str
    day: int  # on which that statement booked it, as an ordinal
    mark: str
    filled: tuple[str, ...] = ()  # what the payment lacked until then, such as to_name or to_account

    def __str__(self) -> str:
        return " ".join([str(self.by), self.end, self.layout, str(self.day), self.mark, *self.filled])

    @classmethod
    def parse(cls, stored: str) -> "Sighting":
        by, end, layout, day, mark, *filled = stored.split(" ")
        return cls(int(by), cast(End, end), layout, int(day), mark, tuple(filled))
