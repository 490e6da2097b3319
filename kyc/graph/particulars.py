"""What the bank has on file about customers, as far as their risk depends on it."""

from kyc.domain.risk.factors import Particulars
from kyc.graph.connection import Graph, Row
from kyc.graph.entities import PARTY
from kyc.graph.records import declared_of

PAGE = 2000
CUSTOMER_IDS = "MATCH (c:Customer) WITH c.id AS id ORDER BY id RETURN collect(id) AS ids"
# Loops of ownership make the chains countless, so each owner is reached by its shortest chain alone.
PARTICULARS = f"""
MATCH (c:Customer) WHERE c.id IN $ids
CALL (c) {{
  MATCH (c)-[:OWNS]->(:Account)-[:FROM|TO]-(t:Transaction)
  WITH DISTINCT c, t
  WITH t, EXISTS {{ (t)-[:TO]->()<-[:OWNS]-(c) }} AS is_received
  RETURN count(t) AS payments, count(t.channel) AS with_channel,
    count(CASE WHEN is_received THEN 1 END) AS received,
    count(CASE WHEN is_received AND toLower(toString(t.channel)) = 'cash' THEN 1 END) AS in_cash,
    count(coalesce(t.from_country, t.to_country)) AS with_country
}}
CALL (c) {{
  WITH c WHERE c:Company
  MATCH path = ANY SHORTEST (c)<-[stake:HAS_STAKE_IN WHERE NOT coalesce(stake.ended, false)]-+(owner)
  WITH owner, path WHERE owner <> c
  ORDER BY length(path), owner.id
  RETURN collect([
    length(path), owner:Company, EXISTS {{ (owner)<-[r:HAS_STAKE_IN]-() WHERE NOT coalesce(r.ended, false) }},
    true IN [flag IN [owner.sanctioned, owner.on_watchlist, owner.is_pep] WHERE flag IS NOT NULL], owner.id
  ]) AS owners
}}
RETURN collect({{
  party: {PARTY}, is_pep: c.is_pep, on_watchlist: c.on_watchlist,
  kind: CASE WHEN c:Company THEN 'company' ELSE toStringOrNull(c.kind) END, country: toStringOrNull(c.country),
  business: [value IN [c.occupation, c.industry] WHERE value IS :: STRING NOT NULL],
  onboarding: toStringOrNull(c.onboarding_channel), own_rating: toStringOrNull(c.risk_rating),
  last_review: toStringOrNull(c.last_review), monthly: c.expected_monthly_turnover,
  account_kinds: [(c)-[:OWNS]->(a:Account) | toStringOrNull(coalesce(a.kind, a.product, a.account_type, a.type))],
  payments: payments, with_channel: with_channel, received: received, in_cash: in_cash,
  with_country: with_country, owners: owners
}}) AS found
"""


def particulars_of(graph: Graph, ids: list[str]) -> list[Particulars]:
    return [_particulars(row) for row in graph.read(PARTICULARS, ids=ids)[0]["found"]]


def _particulars(row: Row) -> Particulars:
    row["account_kinds"].sort(key=str)
    return Particulars(**row, has_declared=declared_of(None, None, row["monthly"]).monthly is not None)


def customer_pages(graph: Graph) -> list[list[str]]:
    ids = graph.read(CUSTOMER_IDS)[0]["ids"]
    return [ids[start : start + PAGE] for start in range(0, len(ids), PAGE)]
