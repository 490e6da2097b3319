"""The shape of an answer about parties or accounts: a list, a count, a field, groups, or a ranking."""

from collections.abc import Mapping

from kyc.agent.reading.query.about_payments import COUNT, USUAL_LIMIT, Shape, by_measure, page, ranking_measures
from kyc.agent.reading.query.thresholds import DESCRIBING
from kyc.agent.reading.words.tokens import Line, Token
from kyc.domain.query.fields import Field
from kyc.domain.query.parts import Measure


def wants_several(line: Line, target: Token) -> bool:
    """ "Which customers sent the most", but not "which of our customers" or "among companies, who"."""
    is_the_field = line.before(target, ("bank", "other")).is_a("lead:of", "lead:among")
    return target.is_plural and not is_the_field and target.value.noun != "pointed"


def ranking_shape(line: Line, target: Token) -> Shape:
    """Parties in the order of their payments."""
    if by_time := line.take("extreme:latest", "extreme:earliest"):
        is_latest = by_time[0].value == "latest"
        measure = Measure(function="largest" if is_latest else "smallest", field="time")
        return {"measures": [measure], "order_by": "measure", "descending": is_latest, "limit": 1} | page(line)
    measures = ranking_measures(line)
    if _is_by_one_payment(line):
        is_lowest = line.first("extreme:smallest", "extreme:least")
        measures = [Measure(function="smallest" if is_lowest else "largest", field="amount")]
    return {"measures": measures} | by_measure(line, wants_several(line, target))


def _is_by_one_payment(line: Line) -> bool:
    """ "Who sent the largest wire", but not "the largest total" or "the biggest cash depositor"."""
    extreme = line.first("extreme:largest", "extreme:smallest")
    noun = line.after(extreme, DESCRIBING) if extreme else extreme
    if line.first("basis") or noun.text.lower().endswith(("flow", "turnover")):
        return False
    if line.first("single") or (noun.is_a("payment") and not noun.is_plural):
        return True
    is_a_channel = bool(extreme) and line.after(extreme).is_a("filter")
    return is_a_channel and not noun.is_a("payment", "phrase", "sum", "money", "verb")


def plain_shape(line: Line, target: Token, fields: Mapping[str, Field]) -> Shape:
    if target.value.kind == "account" and (opened := line.first("field:opened_on")):
        for unit in line.all("dimension:year", "dimension:month"):
            unit.value = f"opened_{unit.value}"
            line.drop(opened)
    named = [token for token in line.all("field", "dimension") if token.value in fields and token.value != "id"]
    line.take("field:id")
    for token in named:
        token.used = True
    if extreme := line.first("extreme:oldest", "extreme:youngest", "extreme:latest", "extreme:earliest"):
        return _by_age(line, target, extreme)
    if named and (average := line.take("average", "median")):
        return {"measures": [Measure(function=average[0].kind, field=named[0].value)]}
    if named and fields[named[0].value].type == "number" and _ranks_the_records(line, target):
        order = by_measure(line, wants_several(line, target))
        return order | {"order_by": named[0].value, "show": [named[0].value]}
    if named and not target.value.is_named:
        return _by_field(line, named[0])
    if named:
        return {"show": list(dict.fromkeys(token.value for token in named))}
    line.take("distinct", "sum:loosely")
    for token in line.all("sum"):  # "total customers" is their number, which every list gives
        token.used = token.used or token.text == "total" or line.after(token, ("count",)) is target
    if target.value.holder:
        line.take("own")
    return {"measures": [COUNT]} if _is_counted(line, target) else page(line)


def _ranks_the_records(line: Line, target: Token) -> bool:
    """ "The top 3 customers by turnover", but not "the most common age" or "the age with the most customers"."""
    if target.value.is_named or line.first("count", "basis:count", "each", "breakdown"):
        return False
    if line.before(target, DESCRIBING).text.lower().endswith(("most", "least")):
        return False
    return bool(line.first("limit", "extreme"))


def _is_counted(line: Line, target: Token) -> bool:
    """Not "the number of her account", and not where the names are wanted too."""
    counts, listed = line.take("count"), line.first("list")
    if not counts or (counts[0].text.lower().endswith("number of") and not target.is_plural):
        return False
    if not listed or line.after(listed) is counts[0]:
        return True
    return line.index(listed) < line.index(counts[0]) and not line.first("and")


def _by_age(line: Line, target: Token, extreme: Token) -> Shape:
    is_account = target.value.kind == "account"
    is_tenure = extreme.value in ("latest", "earliest") or "longest" in extreme.text.lower()
    if is_tenure and not is_account:  # when a customer joined is not recorded
        return {}
    line.take("extreme")
    return {
        "order_by": "opened_on" if is_account else "birth_date",
        "descending": extreme.value in ("youngest", "latest"),
        "limit": USUAL_LIMIT if wants_several(line, target) else 1,
        "show": ["age"] if line.first("field:age") else [],
    } | page(line)


def _by_field(line: Line, token: Token) -> Shape:
    mark = line.before(token, ("distinct", "be"))
    if mark.is_a("count") and not line.first("extreme"):
        line.take("count", "distinct")
        return {"measures": [Measure(function="distinct", field=token.value)]}
    if not (mark.is_a("each", "lead:by", "breakdown", "which", "limit") or line.first("extreme", "breakdown")):
        return {"show": [token.value]}
    is_whole = line.take("each", "breakdown") or mark.is_a("lead:by")
    line.take("count", "basis:count", "distinct")
    shape = {"group_by": [token.value]} | by_measure(line, token.is_plural)
    if is_whole and not line.first("limit", "nth"):
        shape.pop("limit", None)
    return shape
