"""The names that payments carry: each once, and then the payments behind those that hit."""

from collections.abc import Collection
from typing import NamedTuple

from kyc.domain.money import NO_CURRENCY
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


def payments_with(graph: Graph, wordings: Collection[Wording], accounts: list[str] | None) -> list[NamingPayment]:
    names = [wording.text for wording in wordings if wording.where == "name"]
    references = [wording.text for wording in wordings if wording.where == "reference"]
    query = ALL_PAYMENTS if accounts is None else OWN_PAYMENTS
    rows = graph.read(query, names=names, references=references, accounts=accounts) if wordings else []
    return [NamingPayment(**row) for row in rows]
