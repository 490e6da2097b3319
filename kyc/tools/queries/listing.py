"""A list of records."""

from decimal import Decimal
from typing import Any

from kyc.domain.money import NO_CURRENCY, money
from kyc.domain.query.catalogue import IDENTIFIER_LABELS
from kyc.domain.query.figures import Group
from kyc.domain.query.parts import ROWS, TOTAL, Query
from kyc.domain.query.predicates import single_value
from kyc.domain.query.wording import number
from kyc.graph.connection import Row
from kyc.graph.querying import is_an_entity
from kyc.schemas import Subject
from kyc.text import capitalised, quoted
from kyc.tools.queries import caveats
from kyc.tools.queries.result import NAMED, Asked, Records, in_a_row

_IN_TITLE = ("name", "is_pep", "on_watchlist", "sanctioned", "value", "holder")


class Listing:
    def __init__(self, asked: Asked) -> None:
        self._asked = asked
        self._query = query = asked.query
        self._names = asked.names
        self._table = table = asked.catalogue.tables[query.subject]
        self._is_payments = query.subject == "transactions"
        usual = [name for name in table.listed if asked.catalogue.is_recorded(table.fields[name])]
        ordering = [query.order_by] if query.order_by else []
        self._fields = list(dict.fromkeys(["id", *usual, *ordering, *query.show]))

    def answer(self) -> Records:
        query = self._query
        has_amounts = "amount" in self._fields and self._is_payments
        tallied = self._asked.runner.tally(query, [TOTAL] if has_amounts else [])
        whole = tallied.whole
        figures = [whole.figure(TOTAL)] if has_amounts and whole.records else []
        warnings = caveats.of_the_tally(tallied, self._table.noun) + caveats.of_the_figures(figures)
        in_usd = any(figure.is_mixed and figure.usd is not None for figure in figures)
        if query.order_by == "amount" and any(figure.is_mixed for figure in figures):
            warnings.append("Amounts are in order of " + ("their value in USD." if in_usd else "their face value."))

        size = query.limit or ROWS
        rows = self._asked.runner.page(query, self._fields, in_usd, size + 1) if whole.records else []
        if self._last_place_is_shared(rows, size):
            warnings.append("Further records tie with the last one listed.")
        rows = rows[:size]
        if query.order_by and query.limit:  # without the field, a record is neither the oldest nor the youngest
            rows = [row for row in rows if row[query.order_by] is not None]
        self._names.learn(key for row in rows for key in self._keys(row))
        is_cut = not (query.limit and query.order_by) and len(rows) < whole.records
        return Records(
            answer=self._headline(rows, whole),
            rows=rows,
            figures=figures,
            columns=self._columns(),
            cells=[self._cells(row) for row in rows],
            sentences=[f"{self._sentence(row)}." for row in rows],
            entities=self._entities(rows),
            total=whole.records,
            truncated=is_cut,
            coverage=f"Listed: {len(rows):,} of {whole.records:,}." if is_cut else "",
            warnings=warnings,
        )

    def _last_place_is_shared(self, rows: list[Row], size: int) -> bool:
        by = self._query.order_by
        if not (by and self._query.limit and len(rows) > size):
            return False
        return bool(rows[size][by] is not None and rows[size][by] == rows[size - 1][by])

    def _keys(self, row: Row) -> list[str]:
        parties = [row[name] for name in self._fields if self._table.fields[name].type == "party" and row[name]]
        return [_key(row), *parties]

    def _entities(self, rows: list[Row]) -> list[Subject]:
        """What is listed is in focus, or else the party that was asked for."""
        focus = [row[name] for row in rows for name in self._focal_fields() if row[name]]
        if self._query.subject != "stakes":
            focus += [_key(row) for row in rows]
        others = [key for row in rows for key in self._keys(row)[1:]]
        keys = dict.fromkeys(focus + others, False) | dict.fromkeys(focus, True)
        return [self._names.subject(key, in_focus) for key, in_focus in keys.items() if is_an_entity(key)]

    def _focal_fields(self) -> list[str]:
        if self._query.subject == "stakes":
            given = {condition.related for condition in self._query.where}
            return [end for end in ("owner", "company") if end not in given]
        return [name for name in self._query.show if self._table.fields[name].type == "party"]

    def _headline(self, rows: list[Row], whole: Group) -> str:
        query = self._query
        if verdict := self._yes_or_no(whole.records):
            return verdict
        if not whole.records:
            return self._asked.nothing()
        found = self._asked.counted(whole.records)
        if not rows:
            return f"{found}, of which none stands at that place in the order."
        if single_value(query.where, "id") and len(query.where) == 1:
            return f"{capitalised(self._sentence(rows[0]))}."
        items = self._sentence(rows[0]) if len(rows) == 1 else in_a_row([self._brief(row) for row in rows])
        if query.order_by and query.limit and len(rows) == whole.records > 1:
            return f"{found}, {self._asked.wording.extreme(query)} first: {items}."
        if query.order_by and query.limit:
            place = f"{len(rows):,} " if len(rows) > 1 else ""
            after = f", after the first {query.offset:,}" if query.offset else ""
            return f"The {place}{self._asked.wording.extreme(query)} of {found}{after}: {items}."
        if self._is_payments and whole.records > 1 and "amount" in self._fields:
            found += f", totalling {whole.figure(TOTAL)}"
        if whole.records > NAMED:
            return f"{found}."
        return f"{found}: {items}."

    def _yes_or_no(self, found: int) -> str | None:
        """For a question of whether one named record meets conditions."""
        query = self._query
        id = single_value(query.where, "id")
        rest = [condition for condition in query.where if condition.field != "id"]
        if not id or not rest or query.show:
            return None
        title = self._names.title(f"{self._table.label}:{id}")
        others = self._asked.wording.records(Query(subject=query.subject, where=rest, of=query.of))
        return f"Yes: {title} is among the {others}." if found else f"No: {title} is not among the {others}."

    def _shown(self, row: Row, name: str) -> str:
        value: Any = row.get(name)
        kind = self._table.fields[name].type
        if value is None:
            return "not recorded"
        if kind == "party":
            return self._names.title(value)
        if kind == "money":
            return money(Decimal(value), row.get("currency") or NO_CURRENCY)
        if name == "amount_usd":
            return money(Decimal(str(value)), "USD")
        if kind == "flag":
            return "yes" if value else "no"
        return number(value) if kind == "number" else str(value)

    def _end(self, row: Row, name: str) -> str:
        party = row.get("payer" if name == "from_account" else "payee")
        if row[name] or (party and row.get("channel") != "cash"):
            return self._names.title(str(row[name] or party))
        return "cash" if row.get("channel") == "cash" else "an unstated account"

    def _facts(self, row: Row, names: list[str]) -> str:
        return ", ".join(f"{self._table.fields[name].caption} {self._shown(row, name)}" for name in names)

    def _asked_fields(self) -> list[str]:
        query = self._query
        return list(dict.fromkeys([*query.show, *filter(None, [query.order_by])]))

    def _brief(self, row: Row) -> str:
        if self._is_payments:
            return f"{row['id']} of {self._shown(row, 'amount')} on {self._shown(row, 'time')[:10]}"
        if self._query.subject == "stakes":
            return self._stake(row)
        title = self._title(row)
        facts = self._facts(row, self._asked_fields())
        return f"{title}, {facts}" if facts else title

    def _title(self, row: Row) -> str:
        if row["label"] in IDENTIFIER_LABELS.values():
            return str(row["value"])
        return self._names.title(_key(row))

    def _stake(self, row: Row) -> str:
        share = "a share that is not recorded as one figure" if row["share"] is None else f"{number(row['share'])}%"
        control = ", with control" if row["control"] else ""
        return f"{self._shown(row, 'owner')} holds {share} of {self._shown(row, 'company')}{control}"

    def _sentence(self, row: Row) -> str:
        if self._is_payments:
            return self._payment(row)
        if self._query.subject == "stakes":
            return self._stake(row)
        usual = [name for name in self._fields[1:] if name not in _IN_TITLE and row[name] is not None]
        usual = [name for name in usual if not single_value(self._query.where, name)]
        facts = self._facts(row, self._asked_fields() or usual)
        return f"{self._title(row)}, {facts}" if facts else self._title(row)

    def _payment(self, row: Row) -> str:
        text = f"{row['id']}, {self._shown(row, 'amount')}"
        text += f" from {self._end(row, 'from_account')} to {self._end(row, 'to_account')}"
        if row.get("channel") not in (None, "cash"):
            text += f" by {row['channel']}"
        if row.get("time"):
            text += f" on {row['time'][:10]}"
        if row.get("reference"):
            text += f", reference {quoted(row['reference'])}"
        if self._query.show:
            return f"{self._facts(row, self._query.show)}, in {text}"
        return text

    def _further(self) -> list[str]:
        """The fields that get a column beside the usual ones."""
        if self._is_payments:
            return [name for name in self._fields[1:] if name not in self._table.listed]
        hidden = ("name", "is_pep", "on_watchlist", "sanctioned", "value")
        return [name for name in self._fields[1:] if name not in hidden]

    def _columns(self) -> list[str]:
        captions = [capitalised(self._table.fields[name].caption) for name in self._further()]
        if self._query.subject == "stakes":
            return captions
        if not self._is_payments:
            return [capitalised(self._table.noun), *captions]
        return ["Id", "Date", "Amount", *self._ends().values(), *map(capitalised, self._texts()), *captions]

    def _texts(self) -> list[str]:
        return [
            name
            for name in ("channel", "reference")
            if name in self._fields and not single_value(self._query.where, name)
        ]

    def _ends(self) -> dict[str, str]:
        """The side that is the same in every row gets no column."""
        ends = {"payer": "From", "payee": "To"}
        if self._query.of:
            ends.pop({"out": "payer", "in": "payee"}.get(single_value(self._query.where, "direction") or "", ""), None)
        return ends

    def _cells(self, row: Row) -> list[str]:
        further = ["" if row[name] is None else self._shown(row, name) for name in self._further()]
        if self._query.subject == "stakes":
            return further
        if not self._is_payments:
            return [row["id"] if self._query.subject == "accounts" else self._title(row), *further]
        ends = [self._names.brief(row[name]) if row[name] else "" for name in self._ends()]
        texts = [str(row.get(name) or "") for name in self._texts()]
        return [row["id"], self._shown(row, "time")[:10], self._shown(row, "amount"), *ends, *texts, *further]


def _key(row: Row) -> str:
    return f"{row['label']}:{row['id']}"
