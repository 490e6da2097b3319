"""What the bank has on its parties, as far as a document could repeat it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from typing import Any

from kyc.domain.documents.likeness import OnFile, Tie
from kyc.domain.documents.names import Named, split_legal_form
from kyc.domain.documents.text import forms_of
from kyc.graph.connection import Graph
from kyc.graph.vocabulary import main_label
from kyc.schemas import Key, known_name
from kyc.text import fold

MOST_PAYMENTS = 2000  # of one party; among more, some amount or counterparty would fit any text
CROWD = 20  # more at one address are no household

_NAMED = "[labels(c), c.id, toStringOrNull(c.name), c.kind, [] + coalesce(c.aliases, [])]"
NAMES = f"MATCH (c:Customer|Company|Owner) WHERE c.name IS NOT NULL RETURN collect({_NAMED}) AS found"
NAMES_WITH = f"""
CALL db.index.fulltext.queryNodes('kyc_names', $words, {{limit: 200}}) YIELD node AS c
WITH c WHERE c:Customer|Company|Owner
RETURN collect({_NAMED}) AS found
"""
BY_EMAIL = """
MATCH (c:Customer)-[:HAS_EMAIL]->(e:Email) WHERE toLower(toString(e.value)) IN $emails
RETURN toLower(toString(e.value)) AS email, collect(DISTINCT c.id) AS ids
"""
FILES = f"""
MATCH (c:Customer|Company|Owner) WHERE c.id IN $ids
CALL (c) {{
  MATCH (c)-[:OWNS]->(:Account)-[:FROM|TO]-(t:Transaction)
  WITH t LIMIT {MOST_PAYMENTS + 1}
  RETURN collect(t) AS payments
}}
WITH c, CASE WHEN size(payments) > {MOST_PAYMENTS} THEN [] ELSE payments END AS payments
RETURN {_NAMED} AS named, toStringOrNull(c.birth_date) AS born, toStringOrNull(c.country) AS country,
  toStringOrNull(coalesce(c.occupation, c.industry)) AS trade,
  [(c)-[:OWNS]->(a:Account) | toString(a.id)] AS accounts,
  [(c)-[:HAS_EMAIL]->(x) WHERE x.value IS NOT NULL | toString(x.value)] AS emails,
  [(c)-[:HAS_PHONE]->(x) WHERE x.value IS NOT NULL | toString(x.value)] AS phones,
  [(c)-[:HAS_DOCUMENT]->(x) WHERE x.value IS NOT NULL | toString(x.value)] AS papers,
  [(c)-[:LIVES_AT]->(x) WHERE coalesce(x.value, x.name) IS NOT NULL | toString(coalesce(x.value, x.name))] AS addresses,
  [t IN payments WHERE t.amount IS NOT NULL | coalesce(t.amount_exact, toString(t.amount))] AS amounts,
  [(c)-[r:HAS_STAKE_IN]->(o) WHERE NOT coalesce(r.ended, false)
    | [labels(o), o.id, toFloatOrNull(r.share)]] AS stakes,
  COLLECT {{
    MATCH (c)-[:HAS_STAKE_IN]-{{1,2}}(o) WHERE o.id IN $ids RETURN [labels(o), o.id, 'ownership'] AS tie
    UNION MATCH (c)-[:EMPLOYED_BY]-(o) WHERE o.id IN $ids RETURN [labels(o), o.id, 'employment'] AS tie
    UNION MATCH (c)-[:LIVES_AT]->(a) WHERE COUNT {{ (a)<-[:LIVES_AT]-() }} <= {CROWD}
      MATCH (a)<-[:LIVES_AT]-(o) WHERE o.id IN $ids RETURN [labels(o), o.id, 'an address'] AS tie
    UNION UNWIND payments AS t
      MATCH (t)-[:FROM|TO]-(:Account)<-[:OWNS]-(o) WHERE o.id IN $ids RETURN [labels(o), o.id, 'payments'] AS tie
  }} AS ties
"""


def every_name(graph: Graph) -> Iterator[Named]:
    for row in graph.read(NAMES)[0]["found"]:
        party = _named(row)
        if known_name(party.key.id, party.name):
            yield party


def names_with(graph: Graph, words: Iterable[str]) -> list[Named]:
    """Those that have most of these words. Folded, none is Lucene's syntax."""
    folded = [word[:100] for word in fold(" ".join(words)).split()[:50]]
    return list(map(_named, graph.read(NAMES_WITH, words=" ".join(folded))[0]["found"])) if folded else []


def _named(row: list[Any]) -> Named:
    labels, id, name, kind, aliases = row
    name = str(name or id)
    has_a_legal_form = bool(split_legal_form(forms_of(name))[1])
    is_company = "Company" in labels or (kind != "person" and has_a_legal_form)
    return Named(Key(main_label(list(labels)), str(id)), name, is_company, list(map(str, aliases)))


def holders_of_emails(graph: Graph, emails: Collection[str]) -> dict[str, list[str]]:
    return {row["email"]: row["ids"] for row in graph.read(BY_EMAIL, emails=list(emails))} if emails else {}


def on_file(graph: Graph, keys: Iterable[Key]) -> dict[Key, OnFile]:
    """With their ties to each other alone."""
    files = {}
    for row in graph.read(FILES, ids=list({key.id for key in keys})):
        party = _named(row.pop("named"))
        row["amounts"] = set(map(Decimal, row["amounts"]))
        row["stakes"] = [(Key(main_label(labels), id), share) for labels, id, share in row["stakes"] if share]
        row["ties"] = list(_ties(party.key, row["ties"]))
        files[party.key] = OnFile(party=party, **row)
    return files


def _ties(own: Key, rows: list[tuple[list[str], str, str]]) -> Iterator[Tie]:
    ways = defaultdict(list)
    for labels, id, way in rows:
        ways[Key(main_label(labels), id)].append(way)
    for key in sorted(ways.keys() - {own}):
        yield Tie(key, ways[key][0])
