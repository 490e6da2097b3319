"""The names that payments carry: each once, and then the payments behind those that hit."""

from collections.abc import Collection
from typing import Any, NamedTuple

from kyc.domain.money import NO_CURRENCY
from kyc.domain.payments import DAY
from kyc.domain.screening.counterparties import NamingPayment, Wording
from kyc.graph.connection import Graph
from kyc.graph.entities import PARTY
from kyc.graph.timestamps import TIME

_NAMES = "t.from_name, t.to_name, t.ultimate_from_name, t.ultimate_to_name"
# A statement often has its counterparty in the text alone.
_REFERENCE = "CASE WHEN t.kyc_sightings IS NOT NULL THEN coalesce(t.narrative, t.reference) END"
_IS_NAMED_OUTSIDER = "a.name IS :: STRING NOT NULL AND a.name <> a.id AND NOT EXISTS { (a)<-[:OWNS]-() }"
_OWN = "MATCH (own:Account)-[:FROM|TO]-(t:Transaction) WHERE own.id IN $accounts WITH DISTINCT t"

ALL_WORDINGS = f"""
CALL () {{
  MATCH (t:Transaction) UNWIND [{_NAMES}] AS name
  WITH DISTINCT name WHERE name IS :: STRING NOT NULL RETURN 'name' AS where, name AS text
  UNION MATCH (a:Account) WHERE {_IS_NAMED_OUTSIDER} RETURN 'name' AS where, a.name AS text
  UNION MATCH (t:Transaction) WITH DISTINCT {_REFERENCE} AS text WHERE text IS NOT NULL
  RETURN 'reference' AS where, text
}}
RETURN collect([where, text]) AS wordings
"""
OUTSIDE_NAMES = f"MATCH (a:Account) WHERE {_IS_NAMED_OUTSIDER} RETURN collect(DISTINCT a.name) AS names"
_ON_DAYS = f"""
UNWIND $days AS day
MATCH (t:Transaction)
WHERE datetime({{epochMillis: day * {DAY}}}) <= t.timestamp < datetime({{epochMillis: (day + 1) * {DAY}}})"""
DAYS_WORDINGS = f"""{_ON_DAYS}
UNWIND [name IN [{_NAMES}] | ['name', name]] + [['reference', {_REFERENCE}]] AS wording
WITH DISTINCT wording WHERE wording[1] IS :: STRING NOT NULL
RETURN collect(wording) AS wordings
"""
OWN_WORDINGS = f"""
{_OWN}
WITH t, [(t)-[:FROM|TO]-(a) WHERE NOT a.id IN $accounts | a] AS others, EXISTS {{
  (t)<-[:FROM]-(a) WHERE a.id IN $accounts
}} AS is_sent
WITH t,
  any(a IN others WHERE EXISTS {{ (a)<-[:OWNS]-() }}) OR COUNT {{ (t)-[:FROM|TO]-() }} - size(others) = 2 AS is_ours,
  [a IN others WHERE {_IS_NAMED_OUTSIDER} | a.name] +
  CASE WHEN is_sent THEN [t.to_name, t.ultimate_to_name] ELSE [t.from_name, t.ultimate_from_name] END AS names
WITH t, is_ours, [name IN names WHERE NOT is_ours AND name IS :: STRING NOT NULL] AS names
RETURN collect(DISTINCT names + [name IN [{_NAMES}] WHERE name IS :: STRING NOT NULL]) AS names,
  collect(DISTINCT {_REFERENCE}) AS references,
  count(CASE WHEN NOT is_ours AND names = [] AND coalesce(t.channel, '') <> 'cash' THEN 1 END) AS nameless
"""


def _end(account: str, side: str) -> str:
    return f"""{{
    account: {account}.id,
    holders: COLLECT {{ MATCH (c:Customer)-[:OWNS]->({account}) RETURN {PARTY} ORDER BY c.id }},
    names: [name IN [t.{side}_name, t.ultimate_{side}_name, {account}.name] WHERE name IS :: STRING NOT NULL]
  }}"""


_AS_PAYMENTS = f"""
OPTIONAL MATCH (source)-[:FROM]->(t)
OPTIONAL MATCH (t)-[:TO]->(target)
RETURN t.id AS id, toString(date({TIME})) AS day, coalesce(t.amount_exact, toString(t.amount)) AS amount,
  coalesce(t.currency, '{NO_CURRENCY}') AS currency, {_REFERENCE} AS reference,
  {_end("source", "from")} AS payer,
  {_end("target", "to")} AS payee
"""
_CARRIES_ONE = f"any(name IN [{_NAMES}] WHERE name IN $names) OR {_REFERENCE} IN $references"
ALL_PAYMENTS = f"""
CALL () {{
  MATCH (t:Transaction) WHERE {_CARRIES_ONE} RETURN t
  UNION MATCH (a:Account)-[:FROM|TO]-(t:Transaction) WHERE a.name IN $names RETURN t
}}{_AS_PAYMENTS}"""
PAYMENTS_AGAIN = f"""
CALL () {{{_ON_DAYS} AND ({_CARRIES_ONE}) RETURN t
  UNION MATCH (t:Transaction) WHERE t.id IN $ids RETURN t
  UNION MATCH (a:Account)-[:FROM|TO]-(t:Transaction) WHERE a.name IN $names RETURN t
}}{_AS_PAYMENTS}"""
OWN_PAYMENTS = f"{_OWN} WHERE {_CARRIES_ONE} OR EXISTS {{ (t)-[:FROM|TO]-(a) WHERE a.name IN $names }}{_AS_PAYMENTS}"


class Wordings(NamedTuple):
    found: list[Wording]
    nameless: int = 0  # payments with an outside party whom nothing names


def wordings_of(graph: Graph, accounts: list[str] | None) -> Wordings:
    """On the payments of these accounts, or on all."""
    if accounts is None:
        return Wordings([Wording(*pair) for pair in graph.read(ALL_WORDINGS)[0]["wordings"]])
    row = graph.read(OWN_WORDINGS, accounts=accounts)[0]
    found = [Wording("name", name) for names in row["names"] for name in names]
    found += [Wording("reference", text) for text in row["references"]]
    return Wordings(list(dict.fromkeys(found)), row["nameless"])


def wordings_on(graph: Graph, days: Collection[int]) -> list[Wording]:
    return [Wording(*pair) for pair in graph.read(DAYS_WORDINGS, days=sorted(days))[0]["wordings"]]


def outside_names(graph: Graph) -> set[str]:
    return set(graph.read(OUTSIDE_NAMES)[0]["names"])


def payments_with(graph: Graph, wordings: Collection[Wording], accounts: list[str] | None) -> list[NamingPayment]:
    return _payments(graph, ALL_PAYMENTS if accounts is None else OWN_PAYMENTS, wordings, accounts=accounts)


def payments_again(
    graph: Graph, wordings: Collection[Wording], days: Collection[int], ids: list[str]
) -> list[NamingPayment]:
    """As `payments_with`, where those known so far have these ids, and only these days have changed."""
    return _payments(graph, PAYMENTS_AGAIN, wordings, days=sorted(days), ids=ids)


def _payments(graph: Graph, query: str, wordings: Collection[Wording], **scope: Any) -> list[NamingPayment]:
    names = [wording.text for wording in wordings if wording.where == "name"]
    references = [wording.text for wording in wordings if wording.where == "reference"]
    rows = graph.read(query, names=names, references=references, **scope) if wordings else []
    return [NamingPayment(**row) for row in rows]
