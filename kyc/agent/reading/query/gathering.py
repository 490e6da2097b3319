"""Each noun, with what describes it, becomes one token that holds a phrase."""

from kyc.agent.reading.query.conditions import joined
from kyc.agent.reading.query.merging import merge, merge_phrases
from kyc.agent.reading.query.phrases import Phrase, phrases
from kyc.agent.reading.words.tokens import Line, Token
from kyc.domain.query.parts import equals

_NOUNS = ("party", "role", "account", "identifier")
_DESCRIBING = {"party": ("trait", "outside", "inside"), "account": ("currency", "outside", "inside", "account_trait")}
_BEFORE_A_PREDICATE = ("be", "bank", "phrase", "lead:of", "lead:among", "extreme", "limit", "nth", "single", "other")
_OF_A_PREDICATE = ("filter", "trait", "way", "currency", "direct", "indirect", "distinct")
_LINKING = (
    "be",
    "in",
    "resident",
    "lead:of",
    "lead:from",
    "lead:with",
    "that",
    "as",
    "and",
    "or",
    "comma",
    "only",
    "opener",
)


def gather(line: Line) -> None:
    _demote_who(line)
    for noun in line.all(*_NOUNS):
        _gather_noun(line, noun)
    _attach_account_traits(line)
    _attach_traits(line)
    _attach_described_nouns(line)
    merge_phrases(line)


def _demote_who(line: Line) -> None:
    """ "Who" is the thing asked for only where no noun says it better."""
    for who in line.all("party:who"):
        earlier = line.until(who)
        noun = earlier.first("party", "role", "trait", "account")
        has_earlier = noun or any(not token.value.is_named for token in phrases(earlier, "party"))
        later = line.after(who, (*_BEFORE_A_PREDICATE, *_OF_A_PREDICATE))
        has_later = later.is_a("party", "role", "owners", "ubo") and line.between(who, later).first("be", "lead")
        lead = line.before(who)
        if noun and lead.is_a("lead:to", "lead:from"):  # "customers to whom she paid"
            line.drop(lead)
            line.insert(line.index(noun), lead)
        if has_earlier or has_later:
            who.kind, who.value = "which", None


def _gather_noun(line: Line, noun: Token) -> None:
    kind = "party" if noun.kind == "role" else noun.kind
    phrase = Phrase(kind, role=noun.value if noun.kind == "role" else None)
    if noun.kind == "party":
        phrase.noun = noun.value
    elif noun.kind == "identifier" and noun.value:
        phrase.where.append(equals("kind", noun.value))
    _describe(line, phrase, _modifiers(line, noun, kind))
    noun.kind, noun.value = "phrase", phrase


def _modifiers(line: Line, noun: Token, kind: str) -> list[Token]:
    """Those that stand before the noun, as in "German or French watchlisted companies"."""
    describing = _DESCRIBING.get(kind, ())
    joints = ("or", "and") if kind == "party" else ("or",)
    found: list[Token] = []
    earlier = line.before(noun, ("denominated",))
    while earlier.is_a(*describing):
        found.insert(0, earlier)
        earlier = line.before(earlier, ("denominated",))
        listed = line.before(earlier) if earlier.is_a(*joints) else None
        if listed and listed.is_a(*describing) and not line.before(listed).is_a("in", "lead"):
            earlier = listed
    return found


def _describe(line: Line, phrase: Phrase, modifiers: list[Token]) -> None:
    for token in modifiers:
        if token.kind == "currency":
            token.value = equals("currency", token.value)
        elif token.kind in ("outside", "inside"):
            token.value = equals("outside", token.kind == "outside")
            if phrase.kind == "party" and token.kind == "outside":  # all that is known of them is an account
                phrase.kind = "account"
            elif phrase.kind == "party":
                phrase.noun, token.value = "customer", None
    phrase.where += joined(line, [token for token in modifiers if token.value])
    line.drop(*modifiers)


def _attach_account_traits(line: Line) -> None:
    accounts = phrases(line, "account")
    for token in line.all("account_trait", "currency", "outside"):
        passed = ("be", "in", "have", "denominated", "that", "which", "bank", "lead:of", "lead:with", "not")
        near = line.before(token, passed)
        if near in accounts and (token.kind != "currency" or not near.value.is_named):
            _describe(line, near.value, [token])
        elif token.kind == "account_trait" and accounts:
            _describe(line, accounts[0].value, [token])
        elif token.kind == "outside" and near.is_a("phrase") and near.value.role:
            _describe(line, near.value, [token])
        elif token.kind != "currency":
            phrase = Phrase("account")
            line.insert(line.index(token), Token("phrase", phrase, token.text))
            _describe(line, phrase, [token])


def _attach_traits(line: Line) -> None:
    """A trait with no noun of its own describes the party before it, or else stands for parties itself."""
    while trait := line.first("trait"):
        run = [trait]
        while (following := line.after(run[-1], _LINKING)).is_a("trait"):
            run.append(following)
        described = _described_by(line, trait)
        if not described:
            is_on_payments = all(token.is_on_payments for token in run)
            described = Token("phrase", Phrase("party", noun="customer", is_on_payments=is_on_payments), trait.text)
            line.insert(line.index(trait), described)
        described.value.where += joined(line, run)
        line.drop(*run)


def _attach_described_nouns(line: Line) -> None:
    """ "How many clients are corporates", "PEPs or companies", "people, not companies", "is it a company?"."""
    for token in phrases(line, "party"):
        phrase = token.value
        link = line.before(token, ("only", "any", "other"))
        earlier = line.before(token, ("comma",))
        is_contrast = phrase.where and all(condition.negated for condition in phrase.where)
        is_asked_of = earlier.is_a("phrase") and earlier.value.is_named and line.before(earlier).is_a("be")
        is_asked_of = is_asked_of and phrase.where and not phrase.role and not line.after(token, ("stop",))
        if is_asked_of or (is_contrast and earlier.is_a("phrase") and not earlier.value.ids):
            merge(earlier.value, phrase)
            line.drop(token)
        elif link.is_a("be", "and", "or") and not (phrase.ids or phrase.role):
            described = _described_by(line, token)
            if described and (link.is_a("be") or described.value.where):
                merge(described.value, phrase, is_or=link.is_a("or"))
                line.drop(token)


def _described_by(line: Line, trait: Token) -> Token | None:
    if line.after(trait, ("as", "direct", "indirect", "lead:among", "pronoun")).is_a("owners", "ubo"):
        return None  # "a PEP as shareholder"
    earlier = phrases(line.until(trait), "party")
    if not earlier:  # "In Germany, how many customers…"
        later = [token for token in phrases(line.since(trait), "party") if not token.value.is_named]
        return later[0] if later and line.before(trait).is_a("in") else None
    nearest = earlier[-1]
    unnamed = next((token for token in reversed(earlier) if not token.value.is_named), None)
    between = line.between(nearest, trait)
    is_beside = all(token.is_a(*_LINKING, "bank", "have", "which", "any", "count", "stop", "one") for token in between)
    if is_beside and not _is_the_other_party(line, nearest, between):
        return unnamed or nearest
    link = line.before(trait, ("only", "any", "resident", "lead:of", "as"))
    is_from = link.is_a("lead:from") and line.before(link).is_a("be", "verb:weak", "resident")
    return unnamed if link.is_a("be", "in", "and:but") or is_from else None


def _is_the_other_party(line: Line, nearest: Token, between: Line) -> bool:
    """In "payments to Maria from PEPs" the trait is not hers, but in "is Maria on the watchlist" it is."""
    is_asked_of = line.before(nearest).is_a("be", "have") and not line.first("payment", "way", "verb", "filter")
    is_led = between.first("lead:from", "lead:with", "lead:of")
    return nearest.value.is_named and bool(is_led) and not is_asked_of
