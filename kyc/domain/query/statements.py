"""The whole Cypher statements that answer a query."""

from datetime import date
from typing import Any, NamedTuple

from kyc.domain.query.catalogue import Catalogue
from kyc.domain.query.parts import Measure, Query
from kyc.domain.query.predicates import Predicates, Scope
from kyc.errors import Refused
from kyc.schemas import Key

MAX_GROUPS = 1_000_000
# An amount that is a whole number of hundredths, and small enough that millions of them add up in 64 bits.
IN_CENTS = "coalesce({n}.amount_exact, toString({n}.amount)) =~ '[0-9]{{1,10}}([.][0-9]{{1,2}})?'"
EXACT = "coalesce({n}.amount_exact, toString({n}.amount))"
_PLAIN = {
    "sum": "sum({})",
    "average": "avg({})",
    "median": "percentileCont({}, 0.5)",
    "smallest": "min({})",
    "largest": "max({})",
    "distinct": "count(DISTINCT {})",
}
_LABEL = "head([label IN ['Customer', 'Company', 'Owner'] WHERE label IN labels({n})] + labels({n}))"


class Statement(NamedTuple):
    cypher: str
    parameters: dict[str, Any]


def is_money(catalogue: Catalogue, subject: str, measure: Measure) -> bool:
    if not measure.field or measure.function == "distinct":
        return False
    return catalogue.field(subject, measure.field).type == "money"


class Compiler:
    """Makes one statement."""

    def __init__(self, catalogue: Catalogue, time: str, today: date) -> None:
        self._catalogue = catalogue
        self._predicates = Predicates(catalogue, time, today)

    def _statement(self, *clauses: str) -> Statement:
        return Statement("\n".join(clauses), self._predicates.parameters)

    def _matches(self, query: Query, holder: Key | None) -> tuple[str, Scope]:
        """Clauses that yield each record with its `standing`: it fits, is an own move, or can't be told."""
        predicates = self._predicates
        where = query.where
        standing = "'fits'"
        if holder:
            scope = Scope(f"{holder.label.lower()}s", "holder")
            reach = predicates.reach(scope, where)
            start = f"MATCH (holder:{holder.label} {{id: {predicates.parameter(holder.id)}}})\n{reach.clauses}"
            scope, where = reach.scope, reach.rest
            moved = "own move left out" if reach.direction else "own move"
            standing = f"CASE WHEN {reach.is_own_move} THEN '{moved}' ELSE 'fits' END"
        else:
            scope = Scope(query.subject, "n")
            start = predicates.start(scope, where)
        kept = ", ".join(filter(None, [scope.variable, scope.own]))
        if not where:
            return f"{start}\nWITH {kept}, {standing} AS standing", scope
        return (
            f"{start}\nWITH {kept}, {predicates.all_of(where, scope)} AS fits WHERE coalesce(fits, true)\n"
            f"WITH {kept}, CASE WHEN fits THEN {standing} ELSE 'unknown' END AS standing"
        ), scope

    def tallies(self, query: Query, holder: Key | None, measures: list[Measure]) -> Statement:
        """One tally for each group. The measures are all of money, or none is."""
        matches, scope = self._matches(query, holder)
        keys = [self._predicates.field(scope, name) for name in query.group_by]
        columns = {"standing": "CASE standing WHEN 'own move' THEN 'fits' ELSE standing END"}
        columns["key"] = f"[{', '.join(keys)}]"
        columns["own_moves"] = "count(CASE standing WHEN 'own move' THEN 1 END)" if holder else "0"
        columns |= self._aggregates(scope, measures)
        return self._statement(
            matches,
            f"WITH {_named(columns)}",
            f"LIMIT {MAX_GROUPS + 1}",
            f"RETURN collect({_mapped(columns)}) AS tallies",
        )

    def ranking(self, query: Query, measures: list[Measure]) -> Statement:
        """For each record, the tallies of its related records."""
        assert query.over
        if query.subject == "stakes":
            raise Refused("Stakes can't be ranked over related records. Order them by their share.")
        matches, scope = self._matches(query, None)
        clauses, inner = self._predicates.related(scope, query.over.related, query.over.where)
        columns = self._aggregates(inner, measures)
        kept = ", ".join(filter(None, [inner.variable, inner.own]))
        is_once = inner.subject == "transactions"  # other records can be reached by several ways
        distinct = "" if is_once else "DISTINCT "
        if query.descending:  # records with nothing related are not wanted, so one aggregation does for all
            tallying = [
                f"CALL (n) {{ {clauses} RETURN {distinct}{kept} }}",
                f"WITH n, standing, {_named(columns)}",
                f"WITH n, standing, collect({_mapped(columns)}) AS tallies",
            ]
        else:
            inside = f"{clauses} WITH {distinct}{kept} WITH {_named(columns)}"
            tallying = [f"CALL (n) {{ {inside} RETURN collect({_mapped(columns)}) AS tallies }}"]
        return self._statement(
            matches,
            *tallying,
            f"WITH n, standing, tallies LIMIT {MAX_GROUPS + 1}",
            f"RETURN collect([{_LABEL.format(n='n')} + ':' + n.id, standing, tallies]) AS records",
        )

    def _aggregates(self, scope: Scope, measures: list[Measure]) -> dict[str, str]:
        if measures and is_money(self._catalogue, scope.subject, measures[0]):
            return self._money_aggregates(scope, {measure.function for measure in measures})
        columns = {"records": "count(*)"}
        for place, measure in enumerate(measures):
            field = self._catalogue.field(scope.subject, str(measure.field))
            is_arithmetic = measure.function not in ("distinct", "smallest", "largest")
            if measure.function == "net" or (is_arithmetic and field.type != "number"):
                raise Refused(f"The {field.caption} has no {measure.function}.")
            value = self._predicates.fill(field.cypher, scope)
            columns[f"value{place}"] = _PLAIN[measure.function].format(value)
            columns[f"known{place}"] = f"count({value})"
        return columns

    def _money_aggregates(self, scope: Scope, functions: set[Any]) -> dict[str, str]:
        """By currency, and exact: hundredths are added as integers, and any other amount comes back as text."""
        record = scope.variable
        profile = self._catalogue.profile
        columns = {"currency": f"{record}.currency", "records": "count(*)", "known": f"count({record}.amount)"}
        if "net" in functions:
            columns["direction"] = self._predicates.field(scope, "direction")
        cents = f"toInteger(round({record}.amount * 100))"
        if not profile.all_in_cents:
            is_regular = IN_CENTS.format(n=record)
            cents = f"CASE WHEN {is_regular} THEN {cents} END"
            columns["odd"] = f"collect(CASE WHEN NOT {is_regular} THEN {EXACT.format(n=record)} END)"
        usd = self._predicates.usd(scope) if profile.rates else None
        if usd:
            columns["converted"] = f"count({usd})"
        wanted = {"sum": bool(functions & {"sum", "average", "net"})}
        wanted |= {"min": "smallest" in functions, "max": "largest" in functions}
        for aggregate, is_wanted in wanted.items():
            if is_wanted:
                columns[f"cents_{aggregate}"] = f"{aggregate}({cents})"
            if is_wanted and usd:
                columns[f"usd_{aggregate}"] = f"{aggregate}({usd})"
        if "median" in functions:
            columns["median"] = f"percentileCont({record}.amount, 0.5)"
        return columns

    def page(self, query: Query, holder: Key | None, fields: list[str], in_usd: bool, rows: int) -> Statement:
        """The records themselves. With `in_usd`, amounts are put in order by their value in USD."""
        matches, scope = self._matches(query, holder)
        predicates = self._predicates
        order = [predicates.field(scope, "id")]
        if by := query.order_by or ("time" if query.subject == "transactions" else None):
            key = predicates.field(scope, by)
            if query.subject == "transactions" and by in ("time", "date"):
                key = f"({predicates.time(scope)}).epochMillis"
            elif by == "amount" and in_usd:
                key = predicates.usd(scope)
            order = [f"({key}) IS NULL", f"{key} {'DESC' if query.descending else 'ASC'}", *order]
        values = [self._shown(scope, name) for name in fields]
        label = {"stakes": "'Stake'", "alerts": "'Alert'"}.get(query.subject) or _LABEL.format(n=scope.variable)
        return self._statement(
            matches,
            "WHERE standing IN ['fits', 'own move']",
            f"WITH * ORDER BY {', '.join(order)}",
            f"SKIP {predicates.parameter(query.offset)} LIMIT {predicates.parameter(rows)}",
            f"RETURN collect([{', '.join([label, *values])}]) AS records",
        )

    def _shown(self, scope: Scope, name: str) -> str:
        if self._catalogue.field(scope.subject, name).type == "money":
            return EXACT.format(n=scope.variable)
        return self._predicates.field(scope, name)


def _named(columns: dict[str, str]) -> str:
    return ", ".join(f"{cypher} AS {name}" for name, cypher in columns.items())


def _mapped(columns: dict[str, str]) -> str:
    return "{" + ", ".join(f"{name}: {name}" for name in columns) + "}"
