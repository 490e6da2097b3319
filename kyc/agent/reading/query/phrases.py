"""Noun phrases: "watchlisted companies in Germany", "her EUR account", "Maria Lopez"."""

from dataclasses import dataclass, field

from kyc.agent.reading.words.tokens import Line, Token
from kyc.domain.query.parts import Condition, among

SUBJECTS = {"party": "customers", "account": "accounts", "transaction": "transactions", "identifier": "identifiers"}
_LABELS = {"party": "Customer", "account": "Account"}
_BEFORE_A_NOUN = ("bank", "any", "other", "distinct", "single", "only", "count", "which", "extreme", "limit", "bound")


@dataclass
class Phrase:
    kind: str  # a key of SUBJECTS
    ids: list[str] = field(default_factory=list)
    where: list[Condition] = field(default_factory=list)
    role: str | None = None  # payer, payee, other or holder, if its noun says so
    noun: str = ""  # "customer" rules out outside parties; "who" and "anyone" don't
    holder: "Phrase | None" = None  # of an account
    is_company: bool = False
    is_on_payments: bool = False  # only a name or a country, which payments give for outside parties too

    @property
    def is_named(self) -> bool:
        return len(self.ids) == 1

    @property
    def is_bare(self) -> bool:
        return not (self.ids or self.where or self.holder)

    @property
    def key(self) -> str:
        """The named one, as a query's `of`."""
        id = self.ids[0]
        label = _LABELS[self.kind]
        return id if id.startswith(f"{label}:") or self.noun == "unknown" else f"{label}:{id}"

    def conditions(self) -> list[Condition]:
        found = [among("id", self.ids)] if self.ids else []
        if self.holder:
            found.append(Condition(related="holders", where=self.holder.conditions()))
        return [*found, *self.where]


def phrases(line: Line, *kinds: str) -> list[Token]:
    return [token for token in line.all("phrase") if not kinds or token.value.kind in kinds]


def lead_of(line: Line, token: Token) -> str | None:
    """The preposition before a phrase. In "to any of our customers" that is "to"."""
    lead = line.before(token, _BEFORE_A_NOUN)
    if lead.is_a("lead:of") and line.before(lead).is_a("any", "which", "count", "one"):
        outer = line.before(lead, (*_BEFORE_A_NOUN, "one"))
        lead = outer if outer.is_a("lead") else lead
    return str(lead.value) if lead.is_a("lead") else None


def is_marked(line: Line, token: Token) -> bool:
    """Whether the question points at the phrase as what it wants: "which customers", "top 5 payers", "who"."""
    if token.value.is_named:
        return False
    passed = ("lead:of", "lead:among", "be", "bank", "filter", "way", "currency", "distinct", "other", "single", "one")
    if line.after(token, ("comma", "bank")).text.lower() == "who" and line.before(token).is_a("lead:of", "lead:among"):
        return True  # "Of the PEPs, who…"
    mark = line.before(token, (*passed, "direct", "indirect"))
    if mark.is_a("phrase") and mark.value.is_named:
        mark = line.before(mark, passed)
    if mark.is_a("extreme") and line.before(token, ("currency",)).text.lower() in ("on", "in", "for", "at"):
        return False
    is_group = mark.is_a("each") or (
        mark.is_a("lead:by") and not token.is_plural and token.value.is_bare and token.value.noun != "anyone"
    )
    return token.value.noun == "who" or is_group or mark.is_a("which", "count", "extreme", "limit")


def is_attributive(line: Line, token: Token) -> bool:
    """ "PEP wires" are wires."""
    following = line.after(token)
    if following.is_a("sum") and not line.first("payment", "way", "filter", "verb"):
        return False
    if not following.is_a("payment", "way", "filter", "sum", "currency") or token.value.role:
        return False
    return token.value.noun != "who" and not (following.is_a("filter") and line.after(following).is_a("verb"))


def as_related(name: str, phrase: Phrase) -> Condition:
    if phrase.is_on_payments and name in ("payer", "payee", "counterparty", "party") and len(phrase.conditions()) == 1:
        (stated,) = phrase.where
        roles = ["payer", "payee"] if name == "party" else [name]
        if stated.field:
            ends = [stated.model_copy(update={"field": f"{role}_{stated.field}"}) for role in roles]
            return ends[0] if len(ends) == 1 else Condition(any=ends)
    return Condition(related=name, where=phrase.conditions())
