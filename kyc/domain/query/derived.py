"""Fields that exist only where a bank's data allows them: parties as payments name them, country risk, reviews."""

import re
from dataclasses import replace

from kyc.domain.query.fields import IS_RECEIVED, IS_SENT, OTHER, SOURCE, TARGET, Field, stored
from kyc.domain.query.profile import Profile

_DUE = re.compile(r"(?=.*(?:review|refresh))(?!.*(?:last|previous|reviewed))")
_LAST = re.compile(r"(?=.*(?:review|refresh))(?=.*(?:last|previous|reviewed))")
_RATED = "CASE WHEN {n}:Customer THEN $ratings[{n}.id]"
ASSESSED = {
    "assessed_risk": Field("text", f"{_RATED}[0] END", "assessed risk"),
    "assessed_score": Field("number", f"{_RATED}[1] END", "assessed risk score"),
}
_ENDS = {"payer": ("from", SOURCE), "payee": ("to", TARGET)}


def derived_fields(label: str, fields: dict[str, Field], profile: Profile) -> dict[str, Field]:
    """To add to a table's `fields`, or to put in their place."""
    if label == "Transaction":
        found = _parties_as_named(fields, profile)
        countries = {f"{role}_country_risk": (fields | found)[f"{role}_country"] for role in (*_ENDS, "counterparty")}
    elif label == "Customer":
        found = _of_customers(profile) | {name: field for name, field in ASSESSED.items() if name not in fields}
        countries = {"country_risk": fields["country"]}
    else:
        return {}
    for name, country in countries.items() if profile.country_risk else ():
        if name not in fields:
            found[name] = Field("text", f"$country_risk[{country.cypher}]", f"{country.caption} risk", country.needs)
    return found


def _on_the_far_side(sent: str, received: str) -> str:
    return f"CASE WHEN NOT {IS_SENT} THEN {received} WHEN NOT {IS_RECEIVED} THEN {sent} END"


def _parties_as_named(fields: dict[str, Field], profile: Profile) -> dict[str, Field]:
    """A party with a name and no account is still a party. It goes by Name: and that name."""
    held = profile.properties.get("Transaction", {})
    found = {}
    if held.keys() & {"from_name", "to_name"}:
        named = {role: f"{{n}}.{side}_name" for role, (side, _) in _ENDS.items()}
        named["counterparty"] = _on_the_far_side(named["payee"], named["payer"])
        for role, pattern in (("payer", SOURCE), ("payee", TARGET), ("counterparty", OTHER)):
            found[role] = replace(fields[role], cypher=f"coalesce({fields[role].cypher}, 'Name:' + {named[role]})")
            found[f"{role}_name"] = Field(
                "text", f"coalesce({named[role]}, head([{pattern} | x.name]), '')", f"{role}'s name"
            )
    if held.keys() & {"from_country", "to_country"}:
        stated = {role: f"{{n}}.{side}_country" for role, (side, _) in _ENDS.items()}
        stated["counterparty"] = _on_the_far_side(stated["payee"], stated["payer"])
        for role, cypher in stated.items():
            own = fields[f"{role}_country"]
            found[f"{role}_country"] = replace(own, cypher=f"coalesce({cypher}, {own.cypher})", needs=None)
    return found


def _of_customers(profile: Profile) -> dict[str, Field]:
    held = profile.properties.get("Customer", {})
    found = {}
    if "aliases" in held:
        joined = "reduce(text = null, alias IN [] + {n}.aliases | coalesce(text + '; ', '') + alias)"
        found["aliases"] = Field("text", joined, "aliases", ("Customer", "aliases"))
    dates = [name for name, one in held.items() if one.kind == "date"]
    due = next((name for name in dates if _DUE.match(name)), None)
    last = next((name for name in dates if _LAST.match(name)), None)
    if due:
        field = stored("Customer", due, "date", due.replace("_", " "))
        found["review_overdue"] = Field("flag", f"{field.cypher} < $today", f"past their {field.caption}")
    elif last:
        found["review_overdue"] = _overdue_since(stored("Customer", last, "date", last), profile)
    return found


def _overdue_since(last: Field, profile: Profile) -> Field:
    """The EU's AMLR (Art. 26) has higher-risk customers reviewed yearly, and the rest within five years."""
    held = profile.properties["Customer"]
    risk = next(
        (name for name in ("risk_rating", *held) if name in held and "risk" in name and held[name].values), None
    )
    years, words = "5", "overdue for review (after five years)"
    if risk:
        years = f"CASE WHEN toLower({stored('Customer', risk, 'text', risk).cypher}) CONTAINS 'high' THEN 1 ELSE 5 END"
        words = "overdue for review (after a year at high risk; else after five)"
    return Field("flag", f"{last.cypher} < toString(date($today) - duration({{{{years: {years}}}}}))", words)
