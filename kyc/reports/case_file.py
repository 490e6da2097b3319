"""All that a case's documents are made from."""

from dataclasses import dataclass
from functools import cached_property

from kyc.domain.cases import Case, Step
from kyc.domain.payments import Entry
from kyc.reports.directory import Directory, Side
from kyc.reports.matters import Involved, Matter, involved_in, matters_in
from kyc.reports.phrases import country_name, grouped
from kyc.schemas import Key, known_name
from kyc.tools.casework.assessment import Item
from kyc.tools.casework.facts import Facts
from kyc.tools.customer import Profile
from kyc.tools.memories.records import Memory
from kyc.tools.shared_identifiers import Identifier
from kyc.tools.work_up import WorkUp
from kyc.workspace.institution import Institution


@dataclass
class CaseFile:
    case: Case
    facts: Facts  # as they stood at the decision, if they were kept; else today's
    is_as_decided: bool
    changes: list[str]  # since the decision
    notes: list[Memory]
    leads: list[Item]
    strangers: int  # results that were left out
    gaps: list[str]  # loads that were incomplete when this was read
    institution: Institution
    author: str
    today: str

    @property
    def work(self) -> WorkUp:
        return self.facts.work

    @property
    def profile(self) -> Profile | None:
        return self.work.profile.customer if self.work.profile else None

    @property
    def name(self) -> str:
        """What the subject is called in a sentence."""
        subject = self.work.entity
        return known_name(subject.id, subject.name) or f"{subject.label.lower()} {subject.id}"

    @property
    def is_a_company(self) -> bool:
        return bool(self.work.ownership or (self.profile and self.profile.kind == "company"))

    @property
    def decision(self) -> Step | None:
        return self.case.steps[-1] if self.case.status == "closed" else None

    @cached_property
    def directory(self) -> Directory:
        hits = [(found.key, found.hit) for found in self.facts.hits_of_others]
        for named in self.work.counterparty_screening.hits if self.work.counterparty_screening else []:
            if named.counterparty_account and named.where == "name":
                hits.append((Key("Account", named.counterparty_account), named.hit))
        matches = {key: "possible list match" for key, _ in hits}
        matches |= {key: "list match" for key, hit in hits if hit.status == "confirmed"}
        facts = self.facts
        home = country_name(self.profile.country) if self.profile and self.profile.country else None
        return Directory(facts.holders, facts.account_names, set(facts.accounts), matches, facts.countries, home)

    @cached_property
    def matters(self) -> list[Matter]:
        return matters_in(self.facts, self.directory)

    @property
    def reported(self) -> list[Matter]:
        """What a SAR tells. A match that nobody has confirmed is no ground, unless it is the only one."""
        return [matter for matter in self.matters if matter.is_certain and not matter.is_background] or self.matters

    @cached_property
    def involved(self) -> Involved:
        return involved_in(self.reported, self.directory)

    @cached_property
    def _by_side(self) -> dict[Side, list[Entry]]:
        return grouped(self.facts.payments, self.directory.side)

    def payments(self, *sides: Side) -> list[Entry]:
        """All of the subject's with these directions, in time order."""
        found = [payment for side in sides for payment in self._by_side.get(side, [])]
        return found if len(sides) == 1 else sorted(found, key=lambda payment: payment.order)

    def identifiers(self, kind: str | None = None) -> list[Identifier]:
        holders = self.work.shared_identifiers.customers if self.work.shared_identifiers else []
        own = [one for holder in holders[:1] for one in holder.identifiers]
        return [one for one in own if kind in (None, one.kind)]

    def on_file(self, *names: str) -> str | None:
        """The first of these further fields that the customer's record has."""
        further = self.profile.further if self.profile else {}
        return next((further[name] for name in names if further.get(name)), None)

    @property
    def business(self) -> str | None:
        industry = self.profile.industry if self.profile else None
        return self.on_file("occupation", "profession", "job_title") or industry
