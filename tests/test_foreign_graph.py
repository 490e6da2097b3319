"""A graph that others built: none of our state or indexes, no currency or channel, and names equal to ids."""

from datetime import timedelta, timezone

import pytest

from kyc.domain.money import NO_CURRENCY
from kyc.graph.schema_check import schema_problems
from kyc.tools import all_tools
from tests.banks import load, payment

OWNERS = [(f"CUST_{n}", f"ACCT_{n}") for n in range(1, 13)]
CUSTOMERS = [{"id": id, "name": id, "is_pep": False, "on_watchlist": id == "CUST_1"} for id, _ in OWNERS]
SHARED = [(f"CUST_{n}", "device", "DEV_1", "DEV_1") for n in (1, 2, 12)]
SHARED += [(f"CUST_{n}", "address", "ADDR_1", "ADDR_1") for n in (1, 5)]
MOVEMENTS = [
    *((1, 2, 0, "5000.5"), (2, 3, 1.25, "4900"), (3, 1, 2.5, "4800.25")),  # a ring
    *((n, 4, 30 + n / 4, "700.1") for n in range(5, 10)),  # a fan-in
    *((10, 11, 60, "12500000"), (11, 12, 61, "12400000")),  # a pass
    *((1, 9, 300.75, "20000"), (9, 1, 300.5, "15"), (1, 9, 300.625, "3")),  # a waking
]
PAYMENTS = [
    payment(f"TXN_{n}", f"ACCT_{source}", f"ACCT_{target}", day, amount, NO_CURRENCY)._replace(channel=None)
    for n, (source, target, day, amount) in enumerate(MOVEMENTS, 1)
]
FORMS = {
    "text with no zone": lambda moment: moment.replace(tzinfo=None).isoformat(timespec="microseconds"),
    "text with a space": lambda moment: f"{moment:%Y-%m-%d %H:%M}",
    "text with a zone": lambda moment: moment.isoformat(),
    "LocalDateTime": lambda moment: moment.replace(tzinfo=None),
    "DateTime": lambda moment: moment.astimezone(timezone(timedelta(0))),
}

READS = [
    ("detect_patterns", {}),
    ("detect_patterns", {"entity_id": "CUST_5"}),
    ("find_customer_rings", {}),
    ("find_customer_rings", {"customer_in_watchlist": True}),
    ("find_networks", {}),
    ("find_paths", {"from_id": "CUST_10", "to_id": "CUST_3"}),
    ("find_owners", {"company_id": "COMP_1"}),
    ("find_shared_identifiers", {"customer_ids": ["CUST_1"]}),
    ("get_customer_and_accounts", {"customer_id": "CUST_1", "tx_limit": 4}),
    ("get_neighbors", {"entity_id": "ACCT_1"}),
    ("get_subgraph", {"entity_ids": ["CUST_1"], "depth": 3}),
    ("list_alerts", {}),
    ("list_hubs", {}),
    ("recall_memories", {"entity_ids": ["CUST_1"]}),
    ("search_entities", {"query": "cust_12", "limit": 1}),
    ("summarize_activity", {"entity_id": "CUST_1", "since": "2025-03-02", "period": "day"}),
    ("trace_funds", {"transaction_id": "TXN_1"}),
    ("trace_funds", {"account_id": "ACCT_12", "direction": "backward", "since": "2025-04-01"}),
    ("work_up", {"entity_id": "CUST_1"}),
    ("weigh_alert", {"entity_id": "CUST_1"}),
    ("assess_risk", {"customer_id": "CUST_1"}),
]
TESTED_APART = {
    *("get_schema", "read_cypher", "generate_cypher", "write_cypher", "compare_names", "screen_name"),
    *("screen_counterparties", "search_documents", "propose_fact"),
    *("create_memory", "correct_memory", "get_case", "read_evidence", "calculate"),
    *("query_records", "get_statement", "find_holdings", "find_blocked_companies"),
}

BUILD = """
CALL () { UNWIND $customers AS row CREATE (c:Customer) SET c = row }
CALL () {
  UNWIND $owners AS row MATCH (c:Customer {id: row[0]}) CREATE (c)-[:OWNS]->(:Account {id: row[1], name: row[1]})
}
CALL () {
  UNWIND $payments AS row
  MATCH (source:Account {id: row.source}), (target:Account {id: row.target})
  CREATE (source)-[:FROM]->(:Transaction {id: row.id, name: row.id, amount: row.amount, timestamp: row.time})
    -[:TO]->(target)
}
CREATE (device:Device {id: 'DEV_1', name: 'DEV_1'}), (address:Address {id: 'ADDR_1', name: 'ADDR_1'})
WITH device, address
MATCH (c:Customer)
FOREACH (_ IN CASE WHEN c.id IN ['CUST_1', 'CUST_2', 'CUST_12'] THEN [1] END | CREATE (c)-[:USES_DEVICE]->(device))
FOREACH (_ IN CASE WHEN c.id IN ['CUST_1', 'CUST_5'] THEN [1] END | CREATE (c)-[:LIVES_AT]->(address))
"""
EMPLOY = "MATCH (c:Customer {id: 'CUST_1'}) CREATE (c)-[:EMPLOYED_BY]->(:Company {id: 'COMP_1', name: 'COMP_1'})"
SNAPSHOT = """
MATCH (n) WHERE $everything OR none(label IN labels(n) WHERE label IN ['Memory', 'Case'] OR label STARTS WITH 'Kyc')
RETURN labels(n) AS labels, properties(n) AS properties,
  COLLECT { MATCH (n)-[r]->(m) RETURN [type(r), properties(r), m.id] ORDER BY elementId(r) } AS links
ORDER BY elementId(n)
"""


def build(graph, *forms):
    """The payments take the forms of time in turn."""
    rows = [
        {"id": p.id, "source": p.source, "target": p.target, "amount": float(p.amount)}
        | {"time": forms[n % len(forms)](p.timestamp)}
        for n, p in enumerate(PAYMENTS)
    ]
    graph.write("MATCH (n) DETACH DELETE n")
    graph.write(BUILD, customers=CUSTOMERS, owners=[list(pair) for pair in OWNERS], payments=rows)
    graph.write(EMPLOY)


def indexes(graph):
    return graph.read("SHOW INDEXES YIELD name, type, owningConstraint WHERE type <> 'LOOKUP'")


def drop_indexes(graph):
    for index in indexes(graph):
        kind = "CONSTRAINT" if index["owningConstraint"] else "INDEX"
        graph.write(f"DROP {kind} `{index['name']}`")


@pytest.fixture
def foreign(empty):
    drop_indexes(empty.graph)
    build(empty.graph, FORMS["text with no zone"])
    return empty


def without_storage(value):
    """A result without the raw properties of its nodes, which show each graph as it is stored."""
    if isinstance(value, dict):
        return {key: without_storage(part) for key, part in value.items() if key != "properties"}
    if isinstance(value, list):
        parts = [without_storage(part) for part in value]
        is_unordered = parts and isinstance(parts[0], dict) and ("degree" in parts[0] or "source_label" in parts[0])
        return sorted(parts, key=repr) if is_unordered else parts
    return value


def read_all(workspace, call):
    results = []
    for name, arguments in READS:
        result = call(workspace, name, **arguments)
        assert result.headline() and "None" not in repr([result.headline(), result.details()]), name
        result.view()
        results.append(without_storage(result.model_dump(mode="json")))
    return results


def test_every_tool_is_tried_here():
    assert {name for name, _ in READS} | TESTED_APART == set(all_tools())


def test_results_equal_those_of_the_same_payments_loaded_natively_and_nothing_changes(empty, call):
    load(empty.graph, PAYMENTS, CUSTOMERS, OWNERS, SHARED)
    empty.graph.write(EMPLOY)
    native = read_all(empty, call)
    assert set(native[0]["counts"]) == {"ring", "fan_in", "pass_through", "dormant_reactivation", "shared_identity"}

    drop_indexes(empty.graph)
    for forms in ([FORMS["text with no zone"]], list(FORMS.values())):
        build(empty.graph, *forms)
        before = empty.graph.read(SNAPSHOT, everything=True)
        for asked, result, expected in zip(READS, read_all(empty, call), native, strict=True):
            assert result == expected, asked
        assert empty.graph.read(SNAPSHOT, everything=True) == before and indexes(empty.graph) == []


def test_dates_alone_are_enough(foreign, call):
    build(foreign.graph, lambda moment: moment.date(), lambda moment: moment.date().isoformat())
    (ring,) = call(foreign, "find_customer_rings").rings
    assert [transfer.day for transfer in ring.transfers] == ["2025-03-01", "2025-03-02", "2025-03-03"]


def test_what_is_not_recorded_is_said(foreign, call):
    structuring = call(foreign, "detect_patterns", kinds=["structuring"])
    assert "Structuring could not be checked" in structuring.headline() and "not found" not in structuring.headline()
    for name, arguments in [("detect_patterns", {}), ("list_alerts", {}), ("work_up", {"entity_id": "CUST_11"})]:
        warnings = " ".join(call(foreign, name, **arguments).warnings)
        assert all(f"{fact} is not recorded" in warnings for fact in ("channel", "currency", "opening date")), name
        assert "import rates" not in warnings, name
    for name, arguments in READS:
        result = call(foreign, name, **arguments)
        shown = repr([result.headline(), result.details(), result.view()])
        assert "USD" not in shown and "CUST_1 (CUST_1" not in shown, name


def test_payments_with_no_readable_time_are_counted(foreign, call):
    foreign.graph.write("MATCH (t:Transaction {id: 'TXN_1'}) SET t.timestamp = '2025-02-30T10:00'")
    foreign.graph.write("MATCH (t:Transaction {id: 'TXN_3'}) REMOVE t.timestamp")
    for name, arguments in [
        ("detect_patterns", {}),
        ("find_customer_rings", {}),
        ("find_customer_rings", {"customer_id": "CUST_1"}),
        ("list_alerts", {}),
        ("find_networks", {}),
        ("work_up", {"entity_id": "CUST_1"}),
        ("get_customer_and_accounts", {"customer_id": "CUST_1", "tx_limit": 1}),
        ("summarize_activity", {"entity_id": "CUST_1", "since": "2025-01-01"}),
    ]:
        assert "2 payments whose time" in " ".join(call(foreign, name, **arguments).warnings), name
    assert "whose time" in " ".join(call(foreign, "trace_funds", account_id="ACCT_1").warnings)
    rings = call(foreign, "find_customer_rings")
    assert rings.truncated and not rings.complete and "No ring fits" not in rings.headline()
    movements = call(foreign, "get_customer_and_accounts", customer_id="CUST_1").transactions
    assert [movement.id for movement in movements] == ["TXN_11", "TXN_13", "TXN_12", "TXN_3", "TXN_1"]
    assert [movement.timestamp for movement in movements[3:]] == [None, None]
    assert "on an unknown date" in call(foreign, "get_neighbors", entity_id="TXN_3").headline()


def test_queries_read_times_as_text_and_name_no_currency(foreign, call):
    own = [one for one in PAYMENTS if "ACCT_1" in (one.source, one.target)]
    statement = call(foreign, "get_statement", entity_id="CUST_1")
    assert {row.id for row in statement.rows} == {one.id for one in own} and "USD" not in statement.headline()
    months = call(foreign, "query_records", subject="transactions", group_by=["month"]).rows
    assert {row["month"] for row in months} == {f"{one.timestamp:%Y-%m}" for one in PAYMENTS}
    assert call(foreign, "find_holdings", owner_id="CUST_1").total == call(foreign, "find_blocked_companies").total == 0


def test_questions_and_free_cypher_change_nothing(foreign, kyc, stand_in):
    before = foreign.graph.read(SNAPSHOT, everything=True)
    (asked,) = kyc("ask", "How much did CUST_1 send in March?", "--json").json["tool_calls"]
    assert asked["result"]["total"] == 1 and asked["result"]["answer"].startswith("5,000.50 in 1 transaction sent")
    (listed,) = kyc("ask", "-c", "list them", "--json").json["tool_calls"]
    assert [row["id"] for row in listed["result"]["rows"]] == ["TXN_1"]
    assert "Transaction" in kyc("tool", "get_schema").out
    count = "MATCH (t:Transaction) WHERE {} RETURN count(t) AS n"
    assert kyc("tool", "read_cypher", {"query": count.format("true")}).json["rows"] == [{"n": len(PAYMENTS)}]
    assert kyc("tool", "write_cypher", {"query": "CREATE (:X)"}).code == 1
    assert kyc("tool", "compare_names", {"a": "Ana Ruiz", "b": "Anna Ruiz"}).code == 0
    assert "Not screened" in kyc("tool", "screen_name", {"name": "CUST_1"}).err

    as_if_ours, as_stored = "t.timestamp < datetime('2025-03-03')", "t.timestamp < '2025-03-03'"
    stand_in.as_openai(count.format(as_if_ours), count.format(as_stored))
    written = kyc("tool", "generate_cypher", {"question": "How many payments before 3 March 2025?"}).json
    assert (written["rows"], written["attempts"]) == ([{"n": 2}], 2)
    assert foreign.graph.read(SNAPSHOT, everything=True) == before and indexes(foreign.graph) == []


def test_memories_a_case_and_its_report_leave_the_source_data_as_it_was(foreign, call, kyc):
    before = foreign.graph.read(SNAPSHOT, everything=False)
    alerts = call(foreign, "list_alerts").alerts
    assert kyc("case", "open", "CUST_1", "--reason", "a ring").code == 0
    assert kyc("ask", "/investigate CUST_1").code == 0
    note = {"content": "Asked about the ring", "customer_ids": ["CUST_1"], "link_all_activity": True}
    assert kyc("tool", "create_memory", note).code == 0
    (memory,) = call(foreign, "recall_memories", entity_ids=["CUST_1"]).memories
    call(foreign, "correct_memory", memory_id=memory.id, reason="a slip", content="Asked about the device")
    assert "TXN_1" in [entity.id for entity in call(foreign, "get_case").entities]
    assert kyc("report").code == 0
    narrative = next((foreign.settings.home / "reports").glob("*.txt")).read_text(encoding="utf-8")
    assert "(account ACCT_1) paid 5,000.50 to " in narrative
    assert "currency" in narrative and "USD" not in narrative
    now = call(foreign, "list_alerts").alerts
    assert [(alert.id, alert.score) for alert in now] == [(alert.id, alert.score) for alert in alerts]
    assert (alerts[0].status, now[0].status) == ("new", "in a case")
    assert foreign.graph.read(SNAPSHOT, everything=False) == before


def test_a_name_that_only_repeats_the_id_is_not_screened_as_clear(foreign, kyc, tmp_path):
    listed = tmp_path / "list.csv"
    listed.write_text("id,schema,name\nX1,Person,Maria Example\n")
    assert kyc("import", "list", listed).code == 0
    assert "Not screened" in kyc("tool", "screen_name", {"name": "CUST_1"}).err
    assert "for want of a name: 13 parties" in " ".join(kyc("tool", "list_alerts").json["warnings"])
    assert "Not screened" in " ".join(kyc("tool", "work_up", {"entity_id": "CUST_1"}).json["not_checked"])


@pytest.mark.parametrize(
    ("kind", "condition", "problem"),
    [
        ("STRING", "t.timestamp.year = 2025", "has no year"),
        ("STRING", "date(t.timestamp) = date('2025-03-01')", "use left("),
        ("STRING", "datetime(t.timestamp).year = 2025 AND t.timestamp > '2025'", None),
        ("LOCAL_DATE_TIME", "t.timestamp > datetime('2025-03-01')", "use localdatetime()"),
        ("LOCAL_DATE_TIME", "t.timestamp > localdatetime('2025-03-01') AND t.timestamp.year = 2025", None),
        ("DATE", "t.timestamp > '2025-03-01'", "use date()"),
    ],
)
def test_written_cypher_must_fit_how_times_are_stored(kind, condition, problem):
    query = f"MATCH (t:Transaction) WHERE {condition} RETURN t"
    found = schema_problems(query, {"Transaction": {"timestamp": kind}}, set())
    assert problem in found[0] if problem else found == []
