"""What a model that plans is told: how to work, and the fields of this bank."""

from kyc.domain.query.catalogue import Catalogue
from kyc.prompts import render

MOST_VALUES = 15
# A bank's own columns may hold anything, so their values go to a model only in a result that someone asked for.
SHOWN_VALUES = ("channel", "currency", "kind", "country")


def instructions_for(catalogue: Catalogue) -> str:
    tables = {}
    for name, table in catalogue.tables.items():
        recorded = [field for field in table.fields if catalogue.is_recorded(table.fields[field])]
        fields = ", ".join(_described(catalogue, name, field) for field in recorded)
        tables[name] = {"fields": fields, "relations": ", ".join(table.relations)}
    tables["parties"] = {"fields": "as customers, with the owners that don't bank here", "relations": "the same"}
    profile = catalogue.profile
    return render("investigator", tables=tables, first_day=profile.first_day, last_day=profile.last_day)


def _described(catalogue: Catalogue, subject: str, field: str) -> str:
    values = catalogue.values(subject, field) if field in SHOWN_VALUES else []
    return f"{field} ({', '.join(values)})" if 0 < len(values) <= MOST_VALUES else field
