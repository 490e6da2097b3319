"""Conditions as Cypher. Names come from the catalogue, and every value travels as a parameter.

A predicate is null where a record lacks what it asks about, so that such records can be counted and told of.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from kyc.domain.query.catalogue import Catalogue
from kyc.domain.query.fields import IS_RECEIVED, IS_SENT, Field, Relation
from kyc.domain.query.parts import Condition, Measure
from kyc.domain.query.values import Typed, digits_pattern, mention_pattern, number, typed
from kyc.errors import Refused

_EPOCH = date(1970, 1, 1)
_ORDERED = ("=", ">", ">=", "<", "<=", "between")
_ARROWS = {"out": "-[:FROM]->", "in": "<-[:TO]-", None: "-[:FROM|TO]-"}
_FOLDS = {
    "sum": "round(reduce(total = 0.0, value IN values | total + value), 6)",
    "average": "round(reduce(total = 0.0, value IN values | total + value) / size(values), 6)",
    "largest": "reduce(best = head(values), value IN values | "
    "CASE value > best WHEN true THEN value WHEN false THEN best END)",
    "smallest": "reduce(best = head(values), value IN values | "
    "CASE value < best WHEN true THEN value WHEN false THEN best END)",
}


@dataclass(frozen=True)
class Scope:
    subject: str
    variable: str
    own: str | None = None  # the variable that lists the accounts from whose side transactions are seen


@dataclass(frozen=True)
class Reach:
    """Clauses that yield each of a party's transactions once."""

    clauses: str
    scope: Scope
    direction: str | None
    is_own_move: str
    rest: list[Condition]  # the conditions that the clauses don't apply


def single_value(conditions: list[Condition], field: str) -> str | None:
    """The one value to which the conditions hold a field."""
    for condition in conditions:
        if condition.field == field and condition.op == "=" and not condition.negated:
            return str(condition.value)
    return None


class Predicates:
    def __init__(self, catalogue: Catalogue, time: str, today: date) -> None:
        """`time` is the Cypher for the time of a transaction `t`, however the graph stores it."""
        self.catalogue = catalogue
        self.parameters: dict[str, Any] = {"today": today.isoformat()}
        self._time = "t.timestamp" if catalogue.profile.all_zoned else time
        self._variables = 0

    def parameter(self, value: object) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return f"${name}"

    def variable(self, stem: str = "n") -> str:
        self._variables += 1
        return f"{stem}{self._variables}"

    def time(self, scope: Scope) -> str:
        return self._time.replace("t.timestamp", f"{scope.variable}.timestamp")

    def fill(self, cypher: str, scope: Scope, related: str = "") -> str:
        if "{own}" in cypher and not scope.own:
            raise Refused("A direction, a counterparty or an own account needs `of`: whose transactions are meant.")
        if "$country_risk" in cypher:
            self.parameters["country_risk"] = self.catalogue.profile.country_risk
        if "$ratings" in cypher:
            self.parameters["ratings"] = self.catalogue.ratings
        usd = self.usd(scope) if "{usd}" in cypher else ""
        return cypher.format(n=scope.variable, m=related, own=scope.own, time=self.time(scope), usd=usd)

    def field(self, scope: Scope, name: str) -> str:
        return self.fill(self.catalogue.field(scope.subject, name).cypher, scope)

    def usd(self, scope: Scope) -> str:
        """The amount at the rate of its day, or null without one."""
        record = scope.variable
        if not self.catalogue.profile.rates:
            return f"CASE {record}.currency WHEN 'USD' THEN {record}.amount END"
        if "rates" not in self.parameters:
            self.parameters |= self._daily_rates()
        day = f"toInteger(floor(({self.time(scope)}).epochSeconds / 86400.0)) - $first_day"
        rate = f"CASE {record}.currency WHEN 'USD' THEN 1.0 ELSE $rates[{record}.currency][{day}] END"
        return f"{record}.amount * {rate}"

    def _daily_rates(self) -> dict[str, Any]:
        """A rate for each day of the data, since an index into a list costs less than a search."""
        profile = self.catalogue.profile
        first = (profile.first_day or _EPOCH) - timedelta(days=1)  # a zone's day may be another in UTC
        days = ((profile.last_day or _EPOCH) - first).days + 2
        rates = {}
        for currency, history in profile.rates.items():
            daily: list[float | None] = [None] * days
            for start, rate in history:
                del daily[max(0, (start - first).days) :]
                daily += [rate] * (days - len(daily))
            rates[currency] = daily
        return {"rates": rates, "first_day": (first - _EPOCH).days}

    def all_of(self, conditions: list[Condition], scope: Scope) -> str:
        return " AND ".join(self._condition(condition, scope) for condition in conditions) or "true"

    def _condition(self, condition: Condition, scope: Scope) -> str:
        if condition.field:
            test = self._on_field(condition, condition.field, scope)
        elif condition.related:
            test = self._on_related(condition, condition.related, scope)
        elif condition.any:
            test = " OR ".join(self._condition(inner, scope) for inner in condition.any)
        else:
            test = self.all_of(condition.all, scope)
        return f"NOT ({test})" if condition.negated else f"({test})"

    def _on_field(self, condition: Condition, name: str, scope: Scope) -> str:
        field = self.catalogue.field(scope.subject, name)
        held = f"({self.fill(field.cypher, scope)})"
        if condition.op == "recorded":
            return f"coalesce(toString({held}), '') <> ''"
        if condition.op in (*_ORDERED, "in"):
            values = [_checked(name, field, typed(field, value)) for value in condition.values]
            if field.type == "text" and name != "id" and condition.op in ("=", "in"):
                return self._equal_text(scope, name, held, [str(value) for value in values])
            return self._comparison(held, condition.op, values)
        text = str(condition.value)
        if condition.op == "contains":
            return f"toLower(toString({held})) CONTAINS {self.parameter(text.lower())}"
        pattern = mention_pattern(text) if condition.op == "mentions" else digits_pattern(text)
        return f"toString({held}) =~ {self.parameter(pattern)}"

    def _equal_text(self, scope: Scope, name: str, held: str, values: list[str]) -> str:
        """Despite case. Where the values are few, their spellings are looked up here, not once for each record."""
        wanted = [value.lower() for value in values]
        if known := self.catalogue.values(scope.subject, name):
            spellings = [value for value in known if value.lower() in wanted]
            return f"{held} IN {self.parameter(spellings or values)}"
        return f"toLower(toString({held})) IN {self.parameter(wanted)}"

    def _comparison(self, held: str, op: str, values: list[Any]) -> str:
        if op == "in":
            return f"{held} IN {self.parameter(values)}"
        if op == "between":
            return f"{self.parameter(values[0])} <= {held} <= {self.parameter(values[1])}"
        return f"{held} {op} {self.parameter(values[0])}"

    def _on_related(self, condition: Condition, name: str, scope: Scope) -> str:
        clauses, inner = self.related(scope, name, condition.where)
        if condition.value is None:
            return f"EXISTS {{ {clauses} }}"
        if condition.op not in _ORDERED:
            raise Refused(f"A measure is compared with one of {', '.join(_ORDERED)}.")
        try:
            values = [number(value) for value in condition.values]
        except ValueError:
            raise Refused(f"A measure is compared with a number, not {condition.value!r}.") from None
        return self._comparison(
            self._measured(condition.measure, clauses, inner, condition.where), condition.op, values
        )

    def _measured(self, measure: Measure, clauses: str, scope: Scope, where: list[Condition]) -> str:
        if measure.function == "count":
            return f"COUNT {{ {clauses} RETURN DISTINCT {scope.variable} }}"
        field = self.catalogue.field(scope.subject, str(measure.field))
        value = self.fill(field.cypher, scope)
        if measure.function == "distinct":
            return f"COUNT {{ {clauses} WITH DISTINCT {value} AS value WHERE value IS NOT NULL RETURN value }}"
        if measure.function not in _FOLDS or field.type not in ("number", "money"):
            raise Refused(f"A condition can't use the {measure.function} of the {field.caption}.")
        if field.type == "money" and not self.in_one_currency(where):
            value = self.usd(scope)
        kept = ", ".join(filter(None, [scope.variable, scope.own]))
        values = f"COLLECT {{ {clauses} WITH DISTINCT {kept} RETURN {value} }}"
        fold = _FOLDS[measure.function]
        if measure.function == "sum":
            return f"head([values IN [{values}] | {fold}])"
        return f"head([values IN [{values}] | CASE WHEN size(values) > 0 THEN {fold} END])"

    def in_one_currency(self, conditions: list[Condition]) -> bool:
        return self.catalogue.profile.has_one_currency or bool(single_value(conditions, "currency"))

    def related(self, scope: Scope, name: str, where: list[Condition]) -> tuple[str, Scope]:
        """Clauses that yield the related records which meet the conditions, and those records' scope."""
        relation = self.catalogue.relation(scope.subject, name)
        if relation.subject == "transactions":
            reach = self.reach(scope, where)
            test = self.all_of(reach.rest, reach.scope)
            if reach.direction:  # SKIP 0 keeps the planner from making this costly test first
                test = f"{test} WITH * SKIP 0 WHERE NOT ({reach.is_own_move})"
            return f"{reach.clauses} WITH * WHERE {test}", reach.scope
        inner = Scope(relation.subject, self.variable())
        tests = [self.all_of(where, inner)]
        if relation.check:
            tests.append(self.fill(relation.check, scope, inner.variable))
        return f"MATCH {self.fill(relation.pattern, scope, inner.variable)} WHERE {' AND '.join(tests)}", inner

    def reach(self, holder: Scope, where: list[Condition]) -> Reach:
        """A direction chooses the relationship to follow, so the other half of the history is never read."""
        scope = Scope("transactions", self.variable(), self.variable("own"))
        direction = single_value(where, "direction")
        if direction not in ("in", "out"):
            direction = None
        rest = [condition for condition in where if condition != Condition(field="direction", value=direction or "")]
        accounts = f"[({holder.variable})-[:OWNS]->(x) | x]"
        if holder.subject == "accounts":
            accounts = f"[{holder.variable}]"
        account = self.variable("account")
        clauses = (
            f"WITH {accounts} AS {scope.own} UNWIND {scope.own} AS {account} "
            f"MATCH ({account}){_ARROWS[direction]}({scope.variable})"
        )
        if not direction:
            clauses += f" WITH DISTINCT {scope.own}, {scope.variable}"
        tests = {"out": IS_RECEIVED, "in": IS_SENT, None: f"{IS_SENT} AND {IS_RECEIVED}"}
        return Reach(clauses, scope, direction, self.fill(tests[direction], scope), rest)

    def start(self, scope: Scope, where: list[Condition]) -> str:
        """Clauses that yield every record which may meet the conditions, from an index where they allow it."""
        if anchored := self._anchored(scope, where):
            return anchored
        clause = f"MATCH {self.fill(self.catalogue.tables[scope.subject].pattern, scope)}"
        if scope.subject == "transactions" and (bounds := self._time_bounds(scope, where)):
            return f"{clause} WHERE {' AND '.join(bounds)}"
        return clause

    def _anchored(self, scope: Scope, where: list[Condition]) -> str | None:
        """Clauses that walk to the records from an id that the conditions name."""
        record = scope.variable
        required = [condition for condition in where if not condition.negated]
        for condition in required:
            if condition.field == "id" and condition.op in ("=", "in") and scope.subject != "stakes":
                pattern = self.fill(self.catalogue.tables[scope.subject].pattern, scope)
                return f"MATCH {pattern} WHERE {record}.id IN {self.parameter(list(map(str, condition.values)))}"
        for condition in required:
            if not condition.related or not _needs_one(condition):
                continue
            relation = self.catalogue.relation(scope.subject, condition.related)
            inner = Scope(relation.subject, self.variable())
            if before := self._anchored(inner, condition.where):
                return f"{before}\n{self._back(relation, scope, inner)}\nWITH DISTINCT {record}"
        return None

    def _back(self, relation: Relation, scope: Scope, inner: Scope) -> str:
        walk = f"MATCH {self.fill(relation.pattern, scope, inner.variable)}"
        return f"{walk}\nMATCH {self.fill(self.catalogue.tables[scope.subject].pattern, scope)}"

    def _time_bounds(self, scope: Scope, where: list[Condition]) -> list[str]:
        """A day wider on each side, as a payment's date is that of its own time zone."""
        if not self.catalogue.profile.all_zoned:
            return []
        bounds = []
        for condition in where:
            if condition.field != "date" or condition.negated or condition.op not in _ORDERED:
                continue
            field = self.catalogue.field("transactions", "date")
            days = [date.fromisoformat(str(typed(field, value))) for value in condition.values]
            if not all(1 < day.year < 9999 for day in days):
                continue
            if condition.op not in ("<", "<="):
                bounds.append(f"{scope.variable}.timestamp >= {self.parameter(_midnight(days[0], -1))}")
            if condition.op not in (">", ">="):
                bounds.append(f"{scope.variable}.timestamp < {self.parameter(_midnight(days[-1], 2))}")
        return bounds


def _checked(name: str, field: Field, value: Typed) -> Typed:
    if name == "direction" and value not in ("in", "out", "own"):
        raise Refused("A direction is in, out or own.")
    if field.type == "party" and ":" not in str(value):
        raise Refused(f"Write the {field.caption} as Customer:ID or Account:ID, or use `related`.")
    return value


def _needs_one(condition: Condition) -> bool:
    """Whether a record with no related one fails the condition."""
    if condition.value is None:
        return True
    least = condition.values[0]
    if not isinstance(least, int | float):
        return False
    return (condition.op == ">" and least >= 0) or (condition.op in (">=", "=", "between") and least > 0)


def _midnight(day: date, days_on: int) -> datetime:
    return datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(days=days_on)
