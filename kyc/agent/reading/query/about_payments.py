"""A question whose answer is payments: a list of them, a figure over them, or groups of them."""

from typing import Any

from kyc.agent.reading.query.context import Context
from kyc.agent.reading.query.payments import WAY_OF, Roles, filters, parties_to_payments
from kyc.agent.reading.query.phrases import Phrase, lead_of, phrases
from kyc.agent.reading.words.tokens import Line, Token, Unclear
from kyc.domain.query.parts import BY_MEASURE, TOTAL, Condition, Measure, Query

COUNT = Measure()
USUAL_LIMIT = 10  # for "the largest payments"
ASKS = ("count", "sum", "average", "median", "net", "extreme", "dimension", "limit", "distinct", "order")
Shape = dict[str, Any]  # the arguments of a query, other than its subject and conditions


def about_payments(line: Line, context: Context) -> Query:
    if named := phrases(line, "transaction"):
        return _about_named(line, named)
    is_by_account = any(_is_a_group(line, token) for token in phrases(line, "account"))
    roles = Roles(line, parties_to_payments(line))
    focal = _focal(line, roles)
    where = filters(line, context, is_summed=is_summed(line))
    if not focal:
        return Query(subject="transactions", where=where + roles.across_the_bank(context), **shape(line, None))
    of, own = holder_of(focal.value)
    seen = roles.seen_from(focal)
    if is_by_account and not line.first("dimension"):
        line.take("each", "breakdown")
        measures = ranking_measures(line)
        return Query(
            subject="transactions", of=of, where=[*seen, *own, *where], group_by=["own_account"], measures=measures
        )
    way = WAY_OF.get(roles.of[focal] or "")
    return Query(subject="transactions", of=of, where=[*seen, *own, *where], **shape(line, way or "both"))


def _is_a_group(line: Line, account: Token) -> bool:
    is_each = line.before(account, ("lead:of",)).is_a("each") or line.before(account).text.lower() == "by"
    return is_each and not account.value.ids


def is_summed(line: Line) -> bool:
    return bool(line.first("sum", "average", "median", "net", "money", "basis:sum")) and not line.first("count")


def _focal(line: Line, roles: Roles) -> Token | None:
    """Whose payments they are: the one named, and of two, the one without a preposition."""
    named = [token for token in roles.parties if (token.value.holder or token.value).is_named]
    unled = [token for token in named if lead_of(line, token) in (None, "of", "by")]
    return next(iter(unled or named), None)


def holder_of(phrase: Phrase) -> tuple[str, list[Condition]]:
    """The query's `of`, and for "her EUR account", the condition that picks that account."""
    if phrase.holder:
        return phrase.holder.key, [Condition(related="own_account", where=phrase.where)]
    if phrase.where:
        raise Unclear("I can't tell whom that description is of. Put it beside a noun, as in “customers in Germany”.")
    return phrase.key, []


def _about_named(line: Line, named: list[Token]) -> Query:
    """The answer for one transaction tells all of it, so any question about a part of it is met."""
    others = [token for token in phrases(line, "party", "account") if token.value.is_bare]
    roles = Roles(line, [*others[:1]])
    show = []
    if others and (role := roles.of[others[0]]):
        is_party = others[0].value.kind == "party"
        show = [role if is_party else {"payer": "from_account", "payee": "to_account"}[role]]
    for token in (*named, *others):
        token.used = True
    line.take("sum", "dimension", "reference", "field:id")
    ids = [id for token in named for id in token.value.ids]
    return Query(subject="transactions", where=Phrase("transaction", ids).conditions(), show=show)


def shape(line: Line, way: str | None) -> Shape:
    """`way` is the direction as seen by the query's `of`, "both", or None without one."""
    if dimensions := _dimensions(line, way):
        is_counted = line.first("distinct") or line.before(dimensions[0][0]).is_a("count")
        if is_counted and not line.first("extreme"):  # "on how many days"
            line.take("distinct", "count", "sum:loosely")
            return {"measures": [Measure(function="distinct", field=dimensions[0][1])]}
        return _groups(line, dimensions)
    line.take("field:id", "distinct")
    if line.first("extreme"):
        return _end_of_the_order(line)
    if measures := _measures(line):
        return {"measures": measures}
    if line.first("order") or line.first("basis:sum"):
        line.take("basis:sum")
        return {"order_by": "amount", "descending": True} | page(line)
    return page(line) if line.first("limit") else {}


def _dimensions(line: Line, way: str | None) -> list[tuple[Token, str]]:
    found: list[tuple[Token, str]] = []
    for token in line.all("dimension", "field"):
        mark = line.before(token, ("single", "distinct", "payment", "be", "filter", "phrase", "nth", "and"))
        is_marked = mark.is_a("each", "lead:by", "breakdown", "which", "extreme", "count", "limit", "dimension")
        if token.is_a("field:id") or (
            mark.is_a("lead:of") and not line.before(mark).is_a("breakdown", "count", "which")
        ):
            continue
        if not (is_marked or line.after(token).is_a("breakdown") or line.first("extreme")):
            continue
        name = token.value
        if name == "country":
            name = "counterparty_country" if way else "payer_country" if line.first("lead:from") else "payee_country"
        token.used = True
        if name not in [other for _, other in found]:
            found.append((token, name))
    return found[:2]


def _measures(line: Line) -> list[Measure]:
    line.take("basis")
    if line.take("net"):
        line.take("minus", "sum")
        return [Measure(function="net", field="amount")]
    measures = [Measure(function=token.kind, field="amount") for token in line.take("average", "median")]
    if measures:
        line.take("sum:asked", "sum:loosely", "each")
        return measures[:1] if measures[0] == measures[-1] else measures
    is_counted = line.take("count")
    totals = line.take("sum")
    if is_counted:
        is_also_summed = line.first("money", "sum:asked") or any(line.before(t).is_a("and", "comma") for t in totals)
        return [COUNT, TOTAL] if is_also_summed else [COUNT]
    return [TOTAL] if totals or (line.first("money") and not line.first("list", "any", "bound", "do")) else []


def ranking_measures(line: Line) -> list[Measure]:
    """What is ranked by comes first. The answer gives the other of number and total beside it."""
    extreme = line.first("extreme")
    for token in line.all("average", "median"):
        token.used = True
        line.take("basis:sum", "sum:asked")
        return [Measure(function=token.kind, field="amount")]
    if line.take("net"):
        line.take("minus", "sum", "basis:sum")
        return [Measure(function="net", field="amount")]
    ranked = line.after(extreme, ("filter", "way", "currency", "single", "lead:of", "limit")) if extreme else extreme
    stated = line.take("basis")
    counts, totals = line.take("count"), line.take("sum")
    if stated:
        is_counted = stated[-1].value == "count"
    elif ranked.is_a("count", "sum", "money"):
        is_counted = ranked.kind == "count"
    elif ranked.is_a("payment") and extreme.is_a("extreme:most", "extreme:least"):
        is_counted = not ranked.text.lower().startswith(("inflow", "outflow", "turnover", "outgoing", "receipt"))
        is_counted = is_counted and extreme.text.lower().endswith(("most", "least"))
    else:
        is_counted = bool(counts) and not any(token.is_a("sum:asked") for token in totals) and not line.first("money")
    return [COUNT, TOTAL] if is_counted else [TOTAL, COUNT]


def by_measure(line: Line, is_plural: bool) -> Shape:
    extremes = line.take("extreme:most", "extreme:largest", "extreme:least", "extreme:smallest")
    is_lowest = any(token.value in ("least", "smallest") for token in extremes)
    found = {"order_by": BY_MEASURE, "descending": not is_lowest} | page(line)
    if extremes:
        found.setdefault("limit", USUAL_LIMIT if is_plural else 1)
    return found


def page(line: Line) -> Shape:
    found: Shape = {}
    if limits := line.take("limit"):
        found["limit"] = limits[0].value
    if places := line.take("nth"):
        found["offset"] = places[0].value - 1
    return found


def _groups(line: Line, dimensions: list[tuple[Token, str]]) -> Shape:
    names = [name for _, name in dimensions]
    if line.first("average") and not line.first("extreme") and set(names) & {"month", "week", "date", "quarter"}:
        raise Unclear(
            f"I can't average over each {names[0]}. Ask for the totals by {names[0]}, or the average payment."
        )
    found: Shape = {"group_by": names, "measures": ranking_measures(line)}
    is_whole = line.take("each", "breakdown") or line.before(dimensions[0][0]).is_a("lead:by")
    if line.first("extreme", "order"):
        found |= by_measure(line, dimensions[0][0].is_plural)
        if is_whole and not line.first("limit", "nth") and not line.first("which"):
            found.pop("limit", None)
    return found


def _end_of_the_order(line: Line) -> Shape:
    extremes = line.all("extreme")
    telling = [token for token in extremes if token.text.lower() not in ("top", "first", "bottom")] or extremes
    if len({token.value for token in telling}) > 1:
        raise Unclear(f"I can't give the {telling[0].text} and the {telling[1].text} at once. Ask for one.")
    line.take("extreme", "basis:sum")
    end = telling[0].value
    noun = line.after(telling[0], ("filter", "way", "currency", "single", "limit", "phrase", "extreme"))
    found = {"limit": USUAL_LIMIT if noun.is_a("payment") and noun.is_plural else 1} | page(line)
    if found["limit"] == 1:
        line.take("sum:asked", "sum:loosely")
    if (
        end == "most"
        and not line.first("single", "payment", "filter", "limit", "basis", "one")
        and not noun.is_a("money")
    ):
        raise Unclear("I can't tell what to rank. Say “the largest payment”, or “by month” or “by counterparty”.")
    by = "time" if end in ("latest", "earliest", "oldest", "youngest") else "amount"
    return found | {"order_by": by, "descending": end in ("most", "largest", "latest", "youngest")}
