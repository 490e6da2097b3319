"""From every detector's drafts to the findings: each occurrence once, with its customers, strongest first."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from kyc.domain.detection.blind_spots import BlindSpot, Unrecorded
from kyc.domain.detection.books import Books
from kyc.domain.detection.examining import Examined
from kyc.domain.detection.findings import RULES, Draft, Finding, Kind, ScorePart
from kyc.domain.detection.identity import Hub
from kyc.domain.detection.overlaps import also_fits, joined, without_parts
from kyc.domain.detection.pass_through import pass_through
from kyc.domain.parties import Party
from kyc.domain.thresholds import Thresholds
from kyc.text import count

FLAGGED = ScorePart("a flagged customer", 15)


class Findings(BaseModel):
    findings: list[Finding]  # strongest first
    customers: dict[str, Party]
    hubs: list[Hub]
    notes: list[str]
    gaps: list[str]  # what couldn't be searched
    blind_spots: list[BlindSpot]

    def not_checked(self, kinds: Sequence[Kind] = ()) -> list[str]:
        """The blind spots that bear on these patterns, or else on any."""
        return [spot.text for spot in self.blind_spots if not kinds or set(spot.kinds) & set(kinds)]


class Weighing:
    """It works on copies, so the drafts can be weighed again beside others."""

    def __init__(self, books: Books, thresholds: Thresholds, unrecorded: Unrecorded) -> None:
        self._books = books
        self._thresholds = thresholds
        self._unrecorded = unrecorded
        self._drafts: dict[str, Draft] = {}
        self._passing: list[Examined] = []

    def add(self, drafts: Iterable[Draft]) -> None:
        for draft in drafts:
            twin = self._drafts.get(draft.finding.id)
            self._drafts[draft.finding.id] = joined(twin, draft.copy()) if twin else draft.copy()

    def add_accounts(self, accounts: Iterable[Examined]) -> None:
        for examined in sorted(accounts, key=lambda examined: examined.account.id):
            passes = [draft for draft in examined.drafts if draft.finding.kind == "pass_through"]
            self.add(draft for draft in examined.drafts if draft.finding.kind != "pass_through")
            if passes:
                self._passing.append(Examined(examined.account, passes, []))

    def finish(self, hubs: list[Hub], gaps: list[str]) -> Findings:
        drafts = without_parts(draft for draft in self._drafts.values() if draft.finding.kind not in RULES)
        drafts += self._passes_outside(drafts)
        drafts += [draft for draft in self._drafts.values() if draft.finding.kind in RULES]
        drafts = [draft for draft in drafts if not draft.transfers or draft.value >= self._thresholds.min_usd]
        customers = self._name_customers(drafts)
        for draft in drafts:
            if any(customers[id].flags for id in draft.finding.principal_customers):
                draft.strengthen(FLAGGED)
        drafts.sort(key=lambda draft: (-draft.finding.strength, -draft.value, draft.finding.id))
        notes = []
        if self._unrecorded.earlier_history:
            accounts = count(self._unrecorded.earlier_history, "account")
            notes.append(f"Dormancy is inconclusive for {accounts}: the data doesn't cover the gap.")
        return Findings(
            findings=[draft.finding for draft in drafts],
            customers=customers,
            hubs=sorted(hubs, key=lambda hub: (-hub.customers, hub.id, hub.kind)),
            notes=notes,
            gaps=gaps + self._books.records.gaps,
            blind_spots=self._unrecorded.blind_spots(),
        )

    def _passes_outside(self, others: list[Draft]) -> list[Draft]:
        """Each hop of a ring or a relay passes money on. An account is weighed by what it passes on besides."""
        holders: dict[str, Finding] = {}  # by payment
        involved: set[str] = set()
        for draft in others:
            if draft.finding.kind != "dormant_reactivation":  # waking says something else of the same payments
                holders.update(dict.fromkeys(draft.finding.transaction_ids, draft.finding))
                involved.update(draft.finding.account_ids)
        drafts: list[Draft] = []
        for examined in self._passing:
            account = examined.account
            passes = [draft.copy() for draft in examined.drafts]
            if account.id in involved:
                passed = {id for draft in passes for id in draft.finding.transaction_ids}
                also_fits((holders[id] for id in passed & holders.keys()), "pass_through")
                sides = self._books.both_sides(account.id)
                ins, outs = ([leg for leg in side if leg.transfer.id not in holders] for side in sides)
                passes = list(pass_through(account, ins, outs, self._thresholds.pass_through))
            if passes and account.opened is None:
                self._unrecorded.opening_date += 1
            drafts += passes
        return drafts

    def _name_customers(self, drafts: list[Draft]) -> dict[str, Party]:
        """Fill in each finding's customers, and return them all."""
        self._books.read_holders(account for draft in drafts for account in draft.finding.account_ids)
        named: set[str] = set()
        for draft in drafts:
            finding = draft.finding
            if finding.account_ids:
                finding.customer_ids = self._books.holders(finding.account_ids)
                finding.principal_customers = self._books.holders(finding.principal_accounts)
            else:
                finding.customer_ids = finding.principal_customers
            named.update(finding.customer_ids)
        return self._books.records.customers(named)
