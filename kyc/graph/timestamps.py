"""A payment's time in Cypher, however the graph stores it.

The product stores a zoned DateTime. A graph that others built may hold ISO text, a LocalDateTime or a Date, and is
never rewritten. So a statement reads `TIME` in place of `t.timestamp`, and counts the rows in which it is null:

    MATCH (:Account {id: $id})-[:FROM]->(t)
    WITH t, {TIME} AS time
    WHERE time IS NULL OR date(time) >= $since
    RETURN t.id, time.epochMillis

No index serves `TIME`. To read the whole graph in time order, use `snapshots.PageReader`.
"""

from kyc.text import count

# Cypher can't catch an error, so text reaches datetime() only if it is certain to parse: 30 February must not.
_ANY_YEARS_DAY = r"(?!.....(02-(29|3)|(0[469]|11)-31))[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_LEAP_DAY = r"([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29"
_CLOCK = r"([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.,][0-9]{1,9})?)?"
_ZONE = r"(Z|[+-](0[0-9]|1[0-7])(:?[0-5][0-9])?)(\\[.+\\])?"  # a region's name after the offset adds nothing
_READABLE = f"({_ANY_YEARS_DAY}|{_LEAP_DAY})([T ]{_CLOCK}({_ZONE})?)?"

# The time of the transaction `t` as a zoned DateTime, or null if it is missing or unreadable.
# A time with no zone is taken as UTC, whatever the server's own zone; a date alone, as its midnight.
TIME = f"""CASE
  WHEN t.timestamp IS :: ZONED DATETIME THEN t.timestamp
  WHEN t.timestamp IS :: LOCAL DATETIME THEN datetime({{datetime: t.timestamp, timezone: 'Z'}})
  WHEN t.timestamp IS :: DATE THEN datetime({{date: t.timestamp, timezone: 'Z'}})
  WHEN t.timestamp =~ '{_READABLE}'
  THEN datetime(replace(split(t.timestamp, '[')[0], ' ', 'T')
    + CASE WHEN size(t.timestamp) = 10 THEN 'T00:00Z' WHEN t.timestamp =~ '.{{11}}[0-9:.,]+' THEN 'Z' ELSE '' END)
END"""
DAY_NUMBER = f"toInteger(floor(({TIME}).epochSeconds / 86400.0))"  # since 1970, in UTC


def undated_warnings(payments: int) -> list[str]:
    """What a result must say when it had to leave out payments whose `TIME` is null."""
    if not payments:
        return []
    return [f"Left out: {count(payments, 'payment')} whose time is missing or is not an ISO 8601 date."]
