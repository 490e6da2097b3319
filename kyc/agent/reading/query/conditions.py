"""Words that narrow a search become conditions: a trait of a party or an account, or a filter on payments."""

from kyc.agent.reading.query.context import Context
from kyc.agent.reading.query.negation import settle_negations
from kyc.agent.reading.query.senses import settle_senses
from kyc.agent.reading.words.tokens import Line, Token, Unclear
from kyc.domain.query.parts import Condition, among, equals
from kyc.text import listing


def settle(line: Line, context: Context) -> None:
    _refuse_what_is_missing(line)
    settle_senses(line, context)
    for token in line:
        _as_condition(token, context)
    _limits(line)
    _dates_and_ages(line, context)
    settle_negations(line)


def _refuse_what_is_missing(line: Line) -> None:
    if missing := line.first("missing"):
        raise Unclear(f"I can't answer that: “{missing.text}” needs {missing.value}, which the data doesn't hold.")


def _as_condition(token: Token, context: Context) -> None:
    vocabulary = context.vocabulary
    if token.kind == "channel":
        if not (channels := vocabulary.channels(token.value)):
            held = listing(context.catalogue.profile.values("Transaction", "channel")) or "not recorded"
            raise Unclear(f"I can't answer that: no transaction has the channel “{token.text}”. Channels are {held}.")
        token.kind, token.value = "filter", among("channel", channels)
    elif token.kind == "quoted":
        token.kind, token.value = "filter", Condition(field="reference", op="mentions", value=token.value)
    elif token.kind == "weekday":
        token.kind, token.value = "filter", among("weekday", token.value.split(","))
    elif token.kind == "round":
        token.kind, token.value = "filter", equals("is_round", True)
    elif token.kind == "country":
        token.kind, token.value = "trait", vocabulary.country_condition(token.value)
        token.is_on_payments = vocabulary.catalogue.profile.has_payment_countries
    elif token.kind == "flag":
        token.kind, token.value = "trait", equals(token.value, True)
    elif token.kind == "kind":
        token.kind, token.value = "trait", equals("kind", token.value)
    elif token.kind == "period" and token.value.note:
        context.notes.append(token.value.note)


def _limits(line: Line) -> None:
    """The number in "top 5", "3 largest" and "show 10 wires"."""
    for token in line.all("bound"):
        bound = token.value
        if not bound.is_bare or bound.unit or not 1 <= bound.values[0] <= 10_000:
            continue
        earlier, following = line.before(token), line.after(token)
        opens = (
            not earlier
            or earlier.is_a("list", "which", "order", "only")
            or (earlier.is_a("be") and line.first("extreme"))
        )
        before_a_noun = line.after(token, ("trait", "filter", "way")).is_a("payment", "party", "account", "role")
        if (
            earlier.is_a("extreme")
            or following.is_a("extreme")
            or (opens and (before_a_noun or following.is_a("trait")))
        ):
            token.kind, token.value = "limit", int(bound.values[0])


def _dates_and_ages(line: Line, context: Context) -> None:
    """A period or a number belongs to the field beside it: "born before 1960", "aged over 70", "opened in May"."""
    skipped = ("be", "lead", "in", "not", "comma", "as")
    for marker in line.all("born", "opened", "field"):
        name = {"born": "birth_date", "opened": "opened_on"}.get(marker.kind, marker.value)
        near = [line.after(marker, (*skipped, "account", "bank")), line.before(marker, skipped)]
        if marker.kind == "opened" and len(line.all("period")) == 1 and not line.first("payment", "filter"):
            near.append(line.first("period"))
        subject = next((s for s, table in context.catalogue.tables.items() if name in table.fields), "")
        kind = context.catalogue.tables[subject].fields[name].type if subject else ""
        wanted = {"date": "period", "number": "bound"}.get(kind)
        if value := next((token for token in near if token.kind == wanted), None):
            value.kind = {"customers": "trait", "accounts": "account_trait"}.get(subject, "filter")
            value.value = value.value.condition(name) if wanted == "period" else value.value.on(name)
            line.drop(marker)
        elif marker.kind != "field":
            marker.kind, marker.value = "field", name
    for token in line.all("bound"):
        if token.value.unit == "age":
            token.kind, token.value = "trait", token.value.on("age")
            line.drop(*line.all("field:age"))


def condition_of(token: Token) -> Condition:
    token.used = True
    condition: Condition = token.value
    return condition.opposite() if token.negated else condition


def joined(line: Line, tokens: list[Token]) -> list[Condition]:
    """Several values of one field are alternatives, and so is whatever "or" joins."""
    groups: list[list[Condition]] = []
    previous = Token("")
    for token in tokens:
        condition = condition_of(token)
        is_or = previous in line and token in line and line.between(previous, token).first("or")
        like = [group for group in groups if _are_alternatives(group[0], condition)]
        if like:
            like[0].append(condition)
        elif is_or and not condition.negated and not groups[-1][0].negated:
            groups[-1].append(condition)
        elif [condition] not in groups:
            groups.append([condition])
        previous = token
    return [either(group) for group in groups]


def _are_alternatives(one: Condition, other: Condition) -> bool:
    is_plain = not (one.negated or other.negated) and one.op in ("=", "in", "mentions", "between")
    return is_plain and one.field == other.field and other.op in ("=", "in", "mentions", "between")


def either(conditions: list[Condition]) -> Condition:
    distinct = [condition for place, condition in enumerate(conditions) if condition not in conditions[:place]]
    first = distinct[0]
    if len(distinct) == 1:
        return first
    if first.field and all(one.field == first.field and one.op in ("=", "in") for one in distinct):
        return among(first.field, list(dict.fromkeys(value for one in distinct for value in one.values)))
    return Condition(any=distinct)
