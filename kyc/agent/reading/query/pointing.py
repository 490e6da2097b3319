"""Names and pronouns become phrases. A pronoun means someone earlier in the question, or else in the conversation."""

from kyc.agent.reading.mentions import Mention
from kyc.agent.reading.query.context import Context
from kyc.agent.reading.query.phrases import Phrase, phrases
from kyc.agent.reading.references import find_reference, latest, others_of_the_last_result
from kyc.agent.reading.words.tokens import Line, Token, Unclear
from kyc.domain.query.catalogue import IDENTIFIER_LABELS
from kyc.domain.query.parts import Query, among
from kyc.schemas import Subject
from kyc.text import listing

_KINDS = {"Account": "account", "Transaction": "transaction"} | dict.fromkeys(IDENTIFIER_LABELS.values(), "identifier")
_PARTIES = ("Customer", "Company", "Owner")


def name_entities(line: Line) -> None:
    for token in line.all("mention"):
        token.kind, token.value = "phrase", _named(token.value)


def _named(mention: Mention) -> Phrase:
    if mention.contact:
        return Phrase("identifier", where=list(mention.contact), noun="contact")
    if mention.on_payments:
        return Phrase("party", where=[among("name", list(mention.on_payments))], noun="customer", is_on_payments=True)
    if len(mention.labels) > 1:
        options = listing((f"{label}:{mention.text}" for label in mention.labels), last="or")
        raise Unclear(f"That id is used more than once, so I can't tell whom you mean. Write {options}.")
    kind = _KINDS.get(mention.labels[0], "party") if mention.labels else "party"
    return Phrase(kind, [mention.text], noun="" if mention.known else "unknown", is_company=mention.company)


def resolve_pronouns(line: Line, context: Context) -> None:
    for token in line.all("pronoun", "place"):
        is_outside = token.is_a("pronoun:identifier") and not phrases(line, "identifier")
        if token.kind == "place" or is_outside or not _points_inside(line, token, context):
            if phrase := _from_conversation(line, token, context):
                token.kind, token.value = "phrase", phrase
            else:
                line.drop(token)


def _points_inside(line: Line, token: Token, context: Context) -> bool:
    earlier = line.until(token)
    word = token.text.lower()
    named = [one for one in phrases(earlier) if one.value.ids]
    if token.is_a("pronoun:those") and not context.last:
        token.kind, token.value = ("party", "anyone") if line.after(token).is_a("party:who") else ("that", None)
        return True
    has_noun = earlier.first("party:customer", "party:anyone", "role", "trait", "account", "identifier") or phrases(
        earlier
    )
    is_whose = word == "their" and earlier.first("party:who") and earlier.first("verb", "share", "have")
    is_thing = word in ("it", "them", "they", "those", "these") and earlier.first("payment", "filter", "sum")
    if not (has_noun or is_whose or (is_thing and (not context.last or earlier.first("comma", "stop", "and")))):
        return False
    is_object = word in ("him", "her", "them") and line.before(token).is_a("verb", "lead:to", "lead:from", "lead:with")
    is_object = is_object and not line.after(token).is_a("account", "payment", "filter", "identifier", "currency")
    if len(named) == 1 and line.after(token).is_a("currency") and line.after(token, ("currency",)).is_a("account"):
        line.drop(named[0])  # "what came into her EUR account"
        token.kind, token.value = "phrase", named[0].value
        return True
    if named and line.between(named[-1], token).first("comma", "stop") and (is_object or word != "it"):
        if not line.between(named[-1], token).first("verb", "payment", "way") and not earlier.first("way", "verb"):
            line.drop(named[-1])  # "I'm looking at Maria. Who paid her?"
            token.kind, token.value = "phrase", named[-1].value
            return True
    elif context.last and not (named and not is_object) and not _is_the_subject(line, token, is_object):
        return False
    line.drop(token)
    return True


def _is_the_subject(line: Line, token: Token, is_object: bool) -> bool:
    """ "Customers and their accounts" points at those customers, but "which customers did she pay" doesn't."""
    word = token.text.lower()
    earlier = line.until(token)
    return (
        word in ("their", "they", "its") and not is_object and not line.before(token).is_a("do", "have", "lead:of")
    ) or (word in ("they", "them", "it") and bool(earlier.first("comma", "stop")))


def _from_conversation(line: Line, token: Token, context: Context) -> Phrase | None:
    word = token.text.lower()
    if token.kind == "place":
        reference = find_reference(_as_pointer(word), context.turns, _latest_labels(context), needed=True)
        return _of_subjects(reference.subjects if reference else [], "one")
    if token.is_a("pronoun:account", "pronoun:payment"):
        label = "Account" if token.value == "account" else "Transaction"
        return _of_subjects(latest(context.turns, [label]), label.lower(), several=token.is_plural)
    if token.is_a("pronoun:identifier"):
        return _of_subjects(latest(context.turns, list(IDENTIFIER_LABELS.values())), "one")
    if token.is_a("pronoun:they", "pronoun:those"):
        return _several(context)
    company = context.last.arguments.get("company_id") if context.last else None
    if company and word in ("it", "its", "this company", "that company"):
        return Phrase("party", [company], is_company=True)
    if word in ("it", "this one", "that one"):
        found = latest(context.turns, _latest_labels(context))
        return _of_subjects(found, "one") if found or word != "it" else None
    labels = [*_PARTIES, "Account"] if word == "its" else list(_PARTIES)
    return _of_subjects([one for one in latest(context.turns, labels) if one.id != company], "customer")


def _as_pointer(word: str) -> str:
    return word if word.startswith(("the ", "that ", "number", "#")) else f"the {word}"


def _latest_labels(context: Context) -> list[str]:
    """What the last result was about comes first."""
    shown = [subject.label for subject in (context.last.subjects if context.last else []) if subject.in_focus]
    return list(dict.fromkeys([*shown[:1], *_PARTIES, "Account"]))


def _several(context: Context) -> Phrase:
    query, last = context.last_query, context.last
    is_one = last and last.result.get("total") == 1 and query and query.shape == "records"
    if query and _is_whole_set(query) and not is_one:
        kind = "account" if query.subject == "accounts" else "party"
        return Phrase(kind, where=query.where, noun="customer")
    if last and query and last.result.get("truncated") and (query.over or query.group_by):
        raise Unclear("The last result lists only some of them, so I can't go on from it. Ask with its conditions.")
    labels = [label for label in _latest_labels(context) if label != "Transaction"]
    return _of_subjects(others_of_the_last_result(context.turns) or latest(context.turns, labels), "ones", True)


def _is_whole_set(query: Query) -> bool:
    is_one = any(condition.field == "id" and condition.op == "=" and not condition.negated for condition in query.where)
    is_plain = query.shape in ("records", "figures") and not query.limit and not is_one
    return query.subject in ("customers", "accounts") and is_plain


def _of_subjects(subjects: list[Subject], noun: str, several: bool = False) -> Phrase:
    if not subjects:
        raise Unclear(f"Which {noun} do you mean? Give an id or a name.")
    if len(subjects) > 1 and not several:
        raise Unclear(f"Which {noun} do you mean: {listing((subject.title for subject in subjects), 12, 'or')}?")
    return Phrase(_KINDS.get(subjects[0].label, "party"), [subject.id for subject in subjects], noun="pointed")
