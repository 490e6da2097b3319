import random
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np

from kyc.domain.payments import millis
from kyc.domain.snapshot.columns import Columns, Glossary
from kyc.graph import ledger, snapshots
from kyc.graph.timestamps import TIME

READ = f"UNWIND $values AS value WITH {{timestamp: value}} AS t RETURN ({TIME}).epochMillis AS time"
NOON = datetime(2024, 2, 29, 12, 30, tzinfo=UTC)
MIDNIGHT = datetime(2024, 2, 29, tzinfo=UTC)
FORMS = [
    (NOON, NOON),
    (NOON.astimezone(timezone(timedelta(hours=-5))), NOON),
    (NOON.replace(tzinfo=None), NOON),
    (NOON.date(), MIDNIGHT),
    ("2024-02-29", MIDNIGHT),
    ("2024-02-29T12:30", NOON),
    ("2024-02-29 12:30:00", NOON),
    ("2024-02-29T12:30:00.250999", NOON + timedelta(milliseconds=250)),
    ("2024-02-29T12:30:00,25Z", NOON + timedelta(milliseconds=250)),
    ("2024-02-29 18:00:00+05:30", NOON),
    ("2024-02-29T07:30:00-0500", NOON),
    ("2024-02-29 13:30:00+01", NOON),
    ("2024-02-29T13:30+01:00[Europe/Paris]", NOON),
]
UNREADABLE = [
    None,
    "",
    "soon",
    "29/02/2024",
    "2024-02-29T24:30",
    "2024-02-29T12:30+25:00",
    1709209800,
    1.5,
    True,
    ["x"],
]


def read(graph, values):
    return [row["time"] for row in graph.read(READ, values=values)]


def test_each_form_of_a_time_is_read_and_the_rest_is_null(empty):
    assert read(empty.graph, [stored for stored, _ in FORMS]) == [millis(moment) for _, moment in FORMS]
    assert read(empty.graph, UNREADABLE) == [None] * len(UNREADABLE)


def test_only_days_of_the_calendar_are_read(empty):
    def on_the_calendar(text):
        try:
            return millis(date.fromisoformat(text))
        except ValueError:
            return None

    texts = [f"2025-{month:02}-{day:02}" for month in range(14) for day in range(33)]
    texts += [f"{year}-02-29" for year in range(1896, 2105)]
    assert read(empty.graph, texts) == [on_the_calendar(text) for text in texts]


def test_pages_of_mixed_times_come_in_order_and_count_the_undated(empty, monkeypatch):
    monkeypatch.setattr(snapshots, "UNINDEXED_PAGE", 7)
    chance = random.Random(1)
    forms = [lambda m: m, lambda m: m.isoformat(), lambda m: m.replace(tzinfo=None), lambda m: f"{m:%F %T}"]
    moments = {f"T{n}": NOON + timedelta(hours=chance.randrange(500)) for n in range(60)}
    rows = [{"id": id, "timestamp": chance.choice(forms)(moment), "amount": 1.5} for id, moment in moments.items()]
    rows += [{"id": "U1", "timestamp": "soon", "amount": 1}, {"id": "U2"}, {"id": "U3", "timestamp": NOON}]
    empty.graph.write(
        "CREATE (a:Account {id: 'A'}), (b:Account {id: 'B'}) WITH a, b UNWIND $rows AS row "
        "CREATE (a)-[:FROM]->(t:Transaction)-[:TO]->(b) SET t = row",
        rows=rows,
    )
    expected = sorted((millis(moment), id) for id, moment in moments.items())
    glossary, by_account = Glossary(), ledger.Ledger(empty.graph)
    reader = snapshots.PageReader(empty.graph, glossary)
    pages = list(reader.everything())
    assert len(pages) > 3
    paged = [Columns(page.arrays, glossary).transfers(np.arange(len(page.arrays["time"]))) for page in pages]
    assert [transfer[:2] for page in paged for transfer in sorted(page)] == expected
    assert [transfer[:2] for transfer in by_account.sent(["A"])["A"]] == expected
    gaps = ledger.gaps_of(reader.undated, sum(page.without_amount for page in pages))
    assert gaps == by_account.gaps
    assert "2 payments whose time" in gaps[0] and "1 payment with no amount" in gaps[1]
