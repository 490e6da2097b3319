"""Alerts as a subject of queries: their ageing, who has them, and each rule's yield."""

from kyc.domain.query.fields import Field, Relation, Table

_IS_OPEN = "NOT {n}.status IN ['closed', 'withdrawn']"
_AGE = "duration.inDays(date({n}.raised_on), date(coalesce(left({n}.closed_at, 10), $today))).days"
# Their names sort in their order.
_BAND = f"""CASE WHEN {_AGE} <= 9 THEN '0 to 9 days' WHEN {_AGE} <= 30 THEN '10 to 30 days'
  WHEN {_AGE} <= 60 THEN '31 to 60 days' WHEN {_AGE} <= 90 THEN '61 to 90 days' ELSE 'over 90 days' END"""
_OUTCOME = "CASE WHEN {n}.status = 'closed' THEN {n}.outcome ELSE '' END"

ALERTS = Table(
    "alert",
    "alerts",
    "({n}:KycAlert)",
    "Alert",
    {
        "id": Field("text", "{n}.id", "id"),
        "subject": Field("party", "{n}.label + ':' + {n}.subject_id", "subject"),
        "status": Field("text", "{n}.status", "status"),
        "is_open": Field("flag", f"({_IS_OPEN})", "still open"),
        "owner": Field("text", "coalesce({n}.owner, 'nobody')", "owner"),
        "rule": Field("text", "{n}.rule", "leading rule"),
        "score": Field("number", "{n}.score", "score"),
        "amount_usd": Field("number", "CASE {n}.currency WHEN 'USD' THEN {n}.amount END", "value in dollars"),
        "raised_on": Field("date", "{n}.raised_on", "date raised"),
        "age_days": Field("number", _AGE, "age in days"),
        "age_band": Field("text", _BAND, "age"),
        "outcome": Field("text", _OUTCOME, "outcome"),
        "closed_on": Field("date", "left({n}.closed_at, 10)", "date closed"),
        # Its average over closed alerts is a rule's yield.
        "escalated_percent": Field(
            "number",
            f"CASE WHEN {_OUTCOME} IN ['escalate', 'SAR recommended'] THEN 100 ELSE 0 END",
            "percent escalated",
        ),
    },
    {"customer": Relation("customers", "({m}:Customer {{id: {n}.subject_id}})", "on", "{n}.label = 'Customer'")},
    ("subject", "status", "owner", "rule", "score", "raised_on", "age_days"),
)
