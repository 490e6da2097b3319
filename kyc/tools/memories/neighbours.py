"""Memories about a customer's neighbours: first those who share an identifier, then counterparties."""

from kyc.graph.vocabulary import IDENTIFIERS
from kyc.tools.memories.records import HOLDS

_USES = "|".join(kind.relationship for kind in IDENTIFIERS.values())

NEAR = f"""
MATCH (me:Customer) WHERE me.id IN $ids
CALL (me) {{
  MATCH (me)-[:{_USES}]->(thing) WHERE COUNT {{ (thing)<-[:{_USES}]-() }} <= $crowd
  MATCH (thing)<-[:{_USES}]-(other) RETURN other, 2 AS distance
  UNION
  MATCH (me)-[:OWNS]->()-[:FROM|TO]-(t) WITH t LIMIT 2000
  MATCH (t)-[:FROM|TO]-()<-[:OWNS]-(other) RETURN other, 4 AS distance
}}
WITH other, min(distance) AS distance WHERE NOT other.id IN $ids
MATCH (m:Memory)-[:FOR_CUSTOMER]->(other) WHERE {HOLDS}
WITH m, min(distance) AS distance, min(other.id) AS neighbour
RETURN m.id AS id, neighbour ORDER BY distance, m.created_at DESC, id LIMIT $limit
"""
