"""A query in plain words, so that the analyst can see what was asked of the data."""

import calendar
from collections.abc import Mapping
from datetime import date, timedelta
from decimal import Decimal

from kyc.domain.money import plain
from kyc.domain.query.catalogue import Catalogue
from kyc.domain.query.parts import BY_MEASURE, Condition, Measure, Query, Side, Value
from kyc.domain.query.predicates import single_value
from kyc.text import listing

OPS = {"=": "exactly", ">": "above", ">=": "at least", "<": "below", "<=": "at most"}
_COUNT_OPS = OPS | {">": "more than", "<": "fewer than"}
_DATE_OPS = {"=": "on", ">": "after", ">=": "on or after", "<": "before", "<=": "on or before"}
_TEXT_OPS = {"contains": "contains", "mentions": "mentions", "ends_with_digits": "ends in"}
_DATE_VERBS = {"date": "", "birth_date": "born ", "opened_on": "opened "}
_VALUE_LEADS = {
    "month": "in",
    "quarter": "in",
    "year": "in",
    "channel": "by",
    "currency": "in",
    "country": "in",
    "weekday": "on a",
}
_FUNCTIONS = {"sum": "total", "smallest": "smallest", "largest": "largest", "net": "net"}
_KINDS = {"company": ("company", "companies"), "person": ("individual", "individuals")}
_IDENTIFIERS = {"address": "addresses", "ip": "IP addresses", "email": "email addresses"}
_WAYS = {"in": "received", "out": "sent", "own": "moved between own accounts"}
_ENDS = {"in": "from", "out": "to"}
_EXTREMES = {
    "amount": ("smallest", "largest"),
    "time": ("earliest", "latest"),
    "date": ("earliest", "latest"),
    "birth_date": ("oldest", "youngest"),
    "age": ("youngest", "oldest"),
    "opened_on": ("oldest", "newest"),
    "share": ("smallest", "largest"),
}


def number(value: Value) -> str:
    return f"{Decimal(plain(Decimal(str(value)))):,f}"


def period(first: date, last: date) -> str:
    """A whole month, quarter or year goes by its name."""
    if first == last:
        return f"on {first}"
    if first.day == 1 and first.year == last.year and last < date.max and (last + timedelta(days=1)).day == 1:
        if first.month == last.month:
            return f"in {calendar.month_name[first.month]} {first.year}"
        if (first.month, last.month) == (1, 12):
            return f"in {first.year}"
        if first.month % 3 == 1 and last.month == first.month + 2:
            return f"in Q{last.month // 3} {first.year}"
    return f"from {first} to {last}"


class Wording:
    def __init__(self, catalogue: Catalogue, titles: Mapping[str, str]) -> None:
        """`titles` names the entities of the query, by "Label:id"."""
        self._catalogue = catalogue
        self._titles = titles

    def title(self, key: str) -> str:
        return self._titles.get(key) or key.partition(":")[2] or key

    def query(self, query: Query) -> str:
        records = self.records(query)
        if query.shape == "records":
            return self._list(query, records) + _skipping(query)
        if query.over:
            text = f"{records}, by {self.ranked_by(query)}"
        else:
            measures = listing(self.measure(query.subject, measure) for measure in query.asked_measures)
            text = f"the {measures} of {records}"
        if query.group_by:
            text += f", by {self.captions(query.subject, query.group_by)}"
        if query.having:
            text += f", {self.having(query)}"
        if query.compare:
            text += f", compared: {' against '.join(self.side(query, side) for side in query.compare)}"
        if query.share:
            text += f", and the share of it {self.side(query, Side(where=query.share))}"
        if query.order_by == BY_MEASURE:
            text += ", highest first" if query.descending else ", lowest first"
        if query.limit:
            text += f", the first {query.limit:,}"
        return text + _skipping(query)

    def having(self, query: Query) -> str:
        assert query.having
        return f"where that is {OPS[query.having.op]} {number(query.having.value)}"

    def _list(self, query: Query, records: str) -> str:
        if query.order_by and query.limit:
            records = f"the {query.limit:,} {self.extreme(query)} of {records}".replace("the 1 ", "the ", 1)
        elif query.order_by:
            records += f", {self.extreme(query)} first"
        elif query.limit:
            records = f"the first {query.limit:,} of {records}"
        if query.show:
            return f"the {self.captions(query.subject, query.show)} of {records}"
        return records

    def extreme(self, query: Query) -> str:
        name = str(query.order_by)
        caption = self.captions(query.subject, [name])
        return _EXTREMES.get(name, (f"lowest by {caption}", f"highest by {caption}"))[query.descending]

    def captions(self, subject: str, fields: list[str]) -> str:
        return listing(self._catalogue.field(subject, name).caption for name in fields)

    def measure(self, subject: str, measure: Measure) -> str:
        if not measure.field or measure.function == "count":
            return "number"
        caption = self._catalogue.field(subject, measure.field).caption
        if measure.function == "distinct":
            return f"number of different {plural(caption)}"
        if measure.field in ("date", "time", "opened_on", "birth_date"):
            return f"{'latest' if measure.function == 'largest' else 'earliest'} {caption}"
        word = _FUNCTIONS.get(measure.function, measure.function)
        return word if (measure.function, measure.field) == ("sum", "amount") else f"{word} {caption}"

    def ranked_by(self, query: Query) -> str:
        assert query.over
        subject = self._catalogue.relation(query.subject, query.over.related).subject
        related = self._phrase(subject, query.over.where)
        if subject in ("customers", "parties"):
            related += f" ({query.over.related.replace('_', ' ')})"
        return f"the {self.measure(subject, query.asked_measures[0])} of their {related}"

    def side(self, query: Query, side: Side) -> str:
        parts = [self.title(side.of)] if side.of else []
        parts += [self._condition(query.subject, condition, query.where) for condition in side.where]
        return ", ".join(parts)

    def records(self, query: Query, is_one: bool = False) -> str:
        """Such as "transactions received by Maria Lopez (C1), in March 2025"."""
        return self._phrase(query.subject, query.where, is_one, query.of)

    def _phrase(self, subject: str, where: list[Condition], is_one: bool = False, of: str | None = None) -> str:
        table = self._catalogue.tables[subject]
        nouns = (table.noun, table.plural)
        kind = single_value(where, "kind")
        said = []
        if kind and subject == "identifiers":
            several = _IDENTIFIERS.get(kind, f"{kind}s")
            nouns = (several.removesuffix("es" if kind in _IDENTIFIERS else "s"), several)
            said.append(Condition(field="kind", value=kind))
        elif kind in _KINDS and table.label == "Customer":
            nouns = _KINDS[kind]
            said.append(Condition(field="kind", value=kind))
        noun = nouns[not is_one]
        if (direction := single_value(where, "direction")) in _WAYS:
            noun += f" {_WAYS[str(direction)]}"
            said.append(Condition(field="direction", value=direction))
        if of:
            noun += f" {'by' if direction in _WAYS else 'of'} {self.title(of)}"
        clauses = [self._condition(subject, condition, where) for condition in where if condition not in said]
        return f"{noun}{',' if of and clauses else ''} {', '.join(clauses)}".strip()

    def named(self, subject: str, where: list[Condition]) -> str | None:
        """The titles of the records, if the conditions only name them."""
        if len(where) != 1 or where[0].field != "id" or where[0].negated or where[0].op not in ("=", "in"):
            return None
        label = self._catalogue.tables[subject].label
        return listing((self.title(f"{label}:{id}") for id in where[0].values), 6, "or")

    def _condition(self, subject: str, condition: Condition, beside: list[Condition]) -> str:
        if condition.related:
            return self._related(subject, condition, beside)
        if condition.field:
            return self._on_field(subject, condition, condition.field)
        if condition.earlier:
            return f"{'not ' if condition.negated else ''}in result [{condition.earlier}]"
        parts = [self._condition(subject, inner, beside) for inner in condition.inner]
        text = (" or " if condition.any else " and ").join(parts)
        if condition.negated:
            return f"not ({text})"
        return f"({text})" if condition.any and len(parts) > 1 and len(beside) > 1 else text

    def _on_field(self, subject: str, condition: Condition, name: str) -> str:
        field = self._catalogue.field(subject, name)
        no = "not " if condition.negated else ""
        values = condition.values
        if condition.op == "recorded":
            return f"with {'no' if condition.negated else 'a'} {field.caption} recorded"
        if condition.op in _TEXT_OPS:
            verb = "never " * condition.negated + _TEXT_OPS[condition.op]
            return f"whose {field.caption} {verb} “{values[0]}”"
        if field.type == "flag":
            return self._flag(name, field.caption, (str(values[0]).lower() == "true") != condition.negated)
        if field.type in ("day", "date") and condition.op != "in":
            lead = _DATE_VERBS.get(name, f"with the {field.caption} ")
            if condition.op == "between":
                return no + lead + period(*(date.fromisoformat(str(value)) for value in values))
            return f"{no}{lead}{_DATE_OPS[condition.op]} {values[0]}"
        if field.type in ("money", "number"):
            bound = _bound(condition, OPS)
            leads = {"amount": f"of {bound}", "amount_usd": f"worth {bound} USD", "age": f"aged {bound}"}
            return no + leads.get(name, f"with the {field.caption} {bound}")
        if name == "id" and len(values) > 2:
            return f"{'other than' if condition.negated else 'among'} the {len(values):,} given"
        if name == "id" and (named := self.named(subject, [condition.model_copy(update={"negated": False})])):
            return f"other than {named}" if condition.negated else f"among {named.replace(' or ', ' and ')}"
        if name == "direction":
            return no + listing((_WAYS.get(str(value), str(value)) for value in values), last="or")
        shown = [self.title(str(value)) if field.type == "party" else str(value) for value in values]
        if name == "time" and condition.op in _DATE_OPS:
            return f"{no}{_DATE_OPS[condition.op]} {values[0]}"
        if condition.op not in ("=", "in"):
            return f"{no}with the {field.caption} {OPS.get(condition.op, 'between')} {listing(shown)}"
        lead = _VALUE_LEADS.get(name, f"with the {field.caption}")
        return f"{no}{lead} {listing(shown, 6, 'or')}"

    def _flag(self, name: str, caption: str, is_set: bool) -> str:
        if name == "is_pep":
            return "flagged PEP" if is_set else "not flagged PEP"
        if name == "outside":
            return caption if is_set else "at this bank"
        return caption if is_set else f"not {caption}"

    def _related(self, subject: str, condition: Condition, beside: list[Condition]) -> str:
        name = str(condition.related)
        relation = self._catalogue.relation(subject, name)
        lead = relation.caption
        if name.startswith("counterparty"):
            lead = _ENDS.get(single_value(beside, "direction") or "", lead)
        no = "not " if condition.negated else ""
        if condition.value is None and (named := self.named(relation.subject, condition.where)):
            return f"{no}{lead} {named}"
        is_one = condition.value == 1 and condition.measure.function == "count"
        others = self._phrase(relation.subject, condition.where, is_one)
        if condition.value is None:
            return f"{lead} no {others}" if condition.negated else f"{lead} {others}"
        if condition.measure.function == "count":
            return f"{no}{lead} {_bound(condition, _COUNT_OPS)} {others}"
        bound = _bound(condition, OPS)
        is_converted = not (self._catalogue.profile.has_one_currency or single_value(condition.where, "currency"))
        if condition.measure.field == "amount" and is_converted:
            bound += " USD at dated rates"
        return f"{no}{lead} {others}, whose {self.measure(relation.subject, condition.measure)} is {bound}"


def _skipping(query: Query) -> str:
    return f", after skipping {query.offset:,}" if query.offset else ""


def plural(noun: str) -> str:
    if noun.endswith("y") and not noun.endswith("ay"):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith("s") else f"{noun}s"


def _bound(condition: Condition, ops: dict[str, str]) -> str:
    values = [number(value) for value in condition.values]
    if condition.op == "between":
        return f"{values[0]} to {values[1]}"
    if condition.op == "in":
        return listing(values, last="or")
    return f"{ops[condition.op]} {values[0]}"
