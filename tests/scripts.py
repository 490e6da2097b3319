"""Scripts that several tests share."""


def every_tool(demo, truth):
    """A script that runs each tool that needs no model."""
    ring = next(plant for plant in truth if plant["kind"] == "ring" and not plant["innocent"])
    (a, b, *_), payment_id = ring["customer_ids"], ring["transaction_ids"][0]
    company = demo.graph.read("MATCH (:Company)-[:HAS_STAKE_IN]->(c:Customer) RETURN min(c.id) AS id")[0]["id"]
    listed = next(plant for plant in truth if plant["kind"] == "sanctions_hit")["customer_ids"][0]
    return f"""/get_schema
        /case open {a} a tip
        /find_customer_rings 3
        /find_shared_identifiers {a} {b}
        /search_entities smith
        /get_neighbors {payment_id}
        /list_hubs
        /get_subgraph {a}
        /find_paths {a} {b}
        /summarize_activity {a} period=week
        /trace_funds {payment_id}
        /detect_patterns limit=15
        /list_alerts
        /assess_risk {a}
        /weigh_alert {a}
        /find_networks 2
        /screen_name {listed}
        /screen_counterparties
        /compare_names "Ana Ruiz" "Anna Ruis"
        /find_owners {company}
        /create_memory "Called twice" customer_ids={a}
        /recall_memories called
        /get_customer_and_accounts {a}
        /work_up {company}
        /read_cypher MATCH (t:Transaction {{id: '{payment_id}'}}) RETURN t
        /query_records {{"subject": "transactions", "of": "{a}", "limit": 3, "order_by": "amount"}}
        /get_statement {a} limit=5
        /find_holdings {company}
        /find_blocked_companies
        /get_case"""
