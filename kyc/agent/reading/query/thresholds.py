"""Bounds on how many payments a party has, or on their total, as against bounds on each payment."""

from kyc.agent.reading.query.about_payments import COUNT
from kyc.agent.reading.words.tokens import Line, Token, Unclear
from kyc.domain.query.parts import TOTAL, Measure

SMALL_SUM = 15_000  # a bound up to this may as well be on each payment as on their total
DESCRIBING = ("filter", "way", "currency", "distinct", "other", "single", "count", "lead:of")


def thresholds_in(line: Line) -> list[tuple[Token, Measure]]:
    found = []
    bounds = line.all("bound")
    for token in bounds:
        bound = token.value
        noun = line.after(token, DESCRIBING)
        described = line.before(token, ("lead:of", "be", "currency", "filter", "way", "money", "in", "verb:weak"))
        is_count = not bound.unit and bound.values[-1] < 1000
        if is_count and noun.is_a("phrase") and not noun.value.ids and not noun.used:
            found.append((token, Measure(function="distinct", field="counterparty")))
        elif (is_count and noun.is_a("payment") and noun.is_plural) or (is_count and described.is_a("count")):
            found.append((token, COUNT))
        elif token.used or bound.unit == "percent" or line.first("single") or bound.is_bare:
            continue
        elif line.first("average"):
            found.append((token, Measure(function="average", field="amount")))
        elif _is_on_the_total(line, token, described):
            found.append((token, TOTAL))
    return found


def _is_on_the_total(line: Line, token: Token, described: Token) -> bool:
    totals = [one for one in line.all("sum") if not one.is_a("sum:asked")]
    if totals and not line.first("extreme"):
        nearest = min(line.all("bound"), key=lambda bound: abs(line.index(bound) - line.index(totals[0])))
        return nearest is token and not (line.first("count") and totals[0].value and described.is_a("payment"))
    if line.first("payment") and (described.is_a("payment") or not line.first("verb:in", "verb:out", "verb:deposit")):
        return False
    if line.first("payment", "extreme", "each") and not line.after(token).is_a("in"):
        return False
    if token.value.values[-1] <= SMALL_SUM:
        raise Unclear(
            f"I can't tell whether “{token.text}” is each payment or their total. Add “in one go” or “in total”."
        )
    return True
