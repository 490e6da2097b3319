"""The people and companies with whom the bank deals."""

from pydantic import BaseModel

from kyc.schemas import Subject, known_name

LEGAL_FORMS = frozenset("llc ltd limited inc gmbh ag sa sarl bv nv fze plc llp lp co corp dac srl".split())  # noqa: SIM905


class Party(BaseModel):
    id: str
    name: str | None = None
    is_pep: bool = False
    on_watchlist: bool = False
    sanctioned: bool = False

    @property
    def flags(self) -> list[str]:
        named = {"sanctioned": self.sanctioned, "watchlisted": self.on_watchlist, "PEP": self.is_pep}
        return [name for name, is_set in named.items() if is_set]

    @property
    def known_name(self) -> str | None:
        return known_name(self.id, self.name)

    @property
    def title(self) -> str:
        tag = ", ".join([self.id, *self.flags])
        return f"{self.name} ({tag})" if self.known_name else tag

    def subject(self, *traits: str, in_focus: bool = True) -> Subject:
        return Subject(id=self.id, label="Customer", name=self.name, traits=[*self.flags, *traits], in_focus=in_focus)
