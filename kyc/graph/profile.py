"""Looking the data over: its properties, their few values, its span, and its rates."""

import re
from collections import Counter, defaultdict
from datetime import date

from kyc.domain.query.profile import Kind, Profile, Property
from kyc.domain.query.statements import IN_CENTS
from kyc.domain.screening.countries import country_code
from kyc.graph.connection import Graph
from kyc.graph.records import country_levels
from kyc.graph.timestamps import TIME
from kyc.graph.vocabulary import is_bookkeeping

FEW = 300  # values of a property
REFERENCES = 5000
REFERENCE_WORDS = 1000
MOST_PARTY_NAMES = 3000
_UNIQUE = (
    "id",
    "name",
    "timestamp",
    "amount",
    "amount_exact",
    "reference",
    "aliases",
    "bank_reference",
    "from_name",
    "to_name",
)

KEYS = "MATCH (n:{label}) WITH DISTINCT keys(n) AS names UNWIND names AS name RETURN DISTINCT name ORDER BY name"
VALUES = """
MATCH (n:{label}) WITH n[$name] AS value WHERE value IS NOT NULL
WITH DISTINCT value LIMIT $limit
RETURN collect(value) AS values
"""
SPAN = f"""
MATCH (t:Transaction)
WITH t, date(CASE WHEN t.timestamp IS :: ZONED DATETIME THEN t.timestamp ELSE {TIME} END) AS day
RETURN toString(min(day)) AS first_day, toString(max(day)) AS last_day,
  count(*) = count(CASE WHEN t.timestamp IS :: ZONED DATETIME NOT NULL THEN 1 END) AS all_zoned,
  count(*) = count(CASE WHEN {IN_CENTS.format(n="t")} THEN 1 END) AS all_in_cents,
  count(*) > count(t.currency) AS has_undenominated
"""
COMMON_REFERENCES = """
MATCH (t:Transaction) WHERE t.reference IS :: STRING NOT NULL
WITH t.reference AS reference, count(*) AS uses ORDER BY uses DESC, reference LIMIT $limit
RETURN collect([reference, uses]) AS references
"""
PARTY_NAMES = """
MATCH (t:Transaction) WHERE t.from_name IS NOT NULL OR t.to_name IS NOT NULL
UNWIND [
  CASE WHEN NOT EXISTS { (t)<-[:FROM]-()<-[:OWNS]-() } THEN t.from_name END,
  CASE WHEN NOT EXISTS { (t)-[:TO]->()<-[:OWNS]-() } THEN t.to_name END
] AS name
WITH name, count(*) AS uses WHERE name IS :: STRING NOT NULL
WITH name ORDER BY uses DESC, name LIMIT $limit
RETURN collect(name) AS names
"""
RATES = "MATCH (r:Rate) WITH r ORDER BY r.date RETURN collect([r.currency, toString(r.date), r.rate]) AS rates"


def read_profile(graph: Graph) -> Profile:
    with graph.recording():  # it is no part of a result's evidence
        profile = Profile(**graph.read(SPAN)[0])
        for label in ("Customer", "Account", "Transaction"):
            names = [row["name"] for row in graph.read(KEYS.format(label=label))]
            wanted = [name for name in names if not is_bookkeeping(name) and "\\" not in name]
            profile.properties[label] = {name: _property(graph, label, name) for name in wanted}
        profile.reference_words = _reference_words(graph)
        if profile.properties["Transaction"].keys() & {"from_name", "to_name"}:
            profile.party_names = graph.read(PARTY_NAMES, limit=MOST_PARTY_NAMES)[0]["names"]
        profile.country_risk = _country_risk(graph, profile.values("Customer", "country"))
        rates = defaultdict(list)
        for currency, day, rate in graph.read(RATES)[0]["rates"]:
            if currency in profile.currencies and currency != "USD":
                rates[currency].append((date.fromisoformat(day), rate))
        profile.rates = dict(rates)
    return profile


def _property(graph: Graph, label: str, name: str) -> Property:
    if name in _UNIQUE:
        return Property(kind="text")
    values = graph.read(VALUES.format(label=label), name=name, limit=FEW + 1)[0]["values"]
    kind = _kind(values)
    if kind == "text" and len(values) <= FEW and all(isinstance(value, str) for value in values):
        return Property(kind=kind, values=sorted(values))
    return Property(kind=kind)


def _kind(values: list[object]) -> Kind:
    if all(isinstance(value, bool) for value in values):
        return "flag"
    if all(isinstance(value, int | float) for value in values):
        return "number"
    if all(re.match(r"\d{4}-\d\d-\d\d", str(value)) for value in values):
        return "date"
    return "text"


def _country_risk(graph: Graph, spellings: list[str]) -> dict[str, str]:
    levels = country_levels(graph)
    for spelling in spellings if levels else ():
        if level := levels.get(country_code(spelling) or ""):
            levels[spelling] = level
    return levels


def _reference_words(graph: Graph) -> list[str]:
    words: Counter[str] = Counter()
    for reference, uses in graph.read(COMMON_REFERENCES, limit=REFERENCES)[0]["references"]:
        for word in set(re.findall(r"[^\W\d_]{3,}", reference.lower())):
            words[word] += uses
    return sorted(words, key=lambda word: (-words[word], word))[:REFERENCE_WORDS]
