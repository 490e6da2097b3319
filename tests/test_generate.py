from collections import Counter

import pytest

from kyc.data import generate_dataset
from kyc.data.generate_dataset import build_bank
from kyc.data.loader import Loader
from kyc.graph.state import read_state

KINDS = (
    "ring fan_in fan_out gather_scatter scatter_gather structuring pass_through dormant_reactivation shared_identity"
)


def fingerprint(bank):
    return [(p.id, p.name) for p in bank.parties], [(id, p.time, p.cents) for id, p in bank.payment_ids()]


def test_the_same_seed_gives_the_same_bank():
    assert fingerprint(build_bank(200, 7)) == fingerprint(build_bank(200, 7)) != fingerprint(build_bank(200, 8))


@pytest.mark.parametrize("size", [20, 21, 57, 300])
def test_small_banks_are_whole(size):
    for seed in range(8):
        bank = build_bank(size, seed)
        assert sum(party.banks_here for party in bank.parties) == size
        assert all(0 <= payment.time < 365 * 86400 and payment.cents > 0 for payment in bank.payments)


def test_the_demo_looks_like_a_bank(demo, truth):
    figures = demo.graph.read("""
        RETURN COUNT { (:Customer) } AS customers, COUNT { (:Transaction) } AS transactions,
          COUNT { (:Customer {is_pep: true}) } AS peps, COUNT { (:Customer {on_watchlist: true}) } AS watchlisted,
          EXISTS { (c:Customer) WHERE NOT (c)-[:OWNS]->() }
          AND EXISTS { (c:Customer) WHERE COUNT { (c)-[:OWNS]->() } > 14 }
          AND EXISTS { (d:Device) WHERE NOT (d)--() } AND EXISTS { (i:IP_Address) WHERE NOT (i)--() }
          AND EXISTS { (a:Address) WHERE COUNT { (a)--() } > 20 }
          AND EXISTS { (:Customer)-[:HAS_STAKE_IN*3]->(:Customer:Company) } AS oddities""")[0]
    assert 190_000 < figures.pop("transactions") < 210_000
    assert figures == {"customers": 8000, "peps": 80, "watchlisted": 160, "oddities": True}
    assert {(p["kind"], p["innocent"]) for p in truth if p["kind"] != "sanctions_hit"} == {
        (k, twin) for k in KINDS.split() for twin in (True, False)
    }


def test_ids_dont_give_plants_away(truth):
    plants = [plant for plant in truth if not plant["innocent"]]
    for key, size in (("customer_ids", 8000), ("transaction_ids", 200_000)):
        quarters = Counter(int(id.split("_")[1]) * 4 // (size + 1) for plant in plants for id in plant[key])
        assert min(quarters[quarter] for quarter in range(4)) > quarters.total() / 8


def test_regenerating_needs_force_once_there_are_memories(empty, kyc):
    assert kyc("generate", "--customers", 30).code == kyc("generate", "--customers", 40).code == 0
    assert kyc("tool", "create_memory", {"content": "x", "customer_ids": ["CUST_00001"]}).code == 0
    refused = kyc("generate", "--customers", 30)
    assert refused.code == 1 and "1 memory" in refused.err and "--force" in refused.err
    assert kyc("generate", "--customers", 30, "--force").code == 0
    assert empty.graph.read("RETURN COUNT { (:Customer) } AS c, COUNT { (:Memory) } AS m") == [{"c": 30, "m": 0}]
    assert read_state(empty.graph).only_generated


def test_imported_data_is_not_replaced_unasked(bank, kyc):
    assert "imported data" in kyc("generate", "--customers", 30).err


def test_what_the_product_didnt_make_survives_even_force(empty, kyc):
    empty.graph.write("CREATE (:Film {id: 'F'})-[:SEEN_BY]->(:Customer {id: 'MINE'}), (:Memory {id: 'THEIRS'})")
    assert kyc("generate", "--customers", 30).code == 1
    assert kyc("generate", "--customers", 30, "--force").code == kyc("generate", "--customers", 25, "--force").code == 0
    assert empty.graph.read("MATCH (:Film)-->(c), (m:Memory) RETURN c.id, m.id") == [{"c.id": "MINE", "m.id": "THEIRS"}]
    assert not read_state(empty.graph).only_generated

    empty.graph.write("CREATE (:Customer {id: 'CUST_00028'})")
    assert "CUST_00028 that kyc didn't make" in kyc("generate", "--customers", 30, "--force").err
    empty.graph.write("MATCH (f:Film), (c:Customer {id: 'CUST_00001'}) CREATE (f)-[:SEEN_BY]->(c)")
    assert "SEEN_BY" in kyc("generate", "--customers", 25, "--force").err
    assert empty.graph.read("RETURN COUNT { ()-[:SEEN_BY]->() } AS n") == [{"n": 2}]


def test_a_half_finished_load_is_noticed_and_redone(empty, kyc, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Loader, "transactions", interrupt)
        assert kyc("generate", "--customers", 40, "--seed", 3).code == 130
    assert "half loaded" in kyc("tool", "find_customer_rings").err
    outcome = kyc("ask", "Find rings", "--json")
    assert "didn't finish" in outcome.err and outcome.json["tool_calls"][0]["result"]["rings"]
    transactions = empty.graph.read("RETURN COUNT { (:Transaction) } AS n")[0]["n"]
    assert transactions == len(generate_dataset.build_bank(40, 3).payments)


def test_no_account_is_overdrawn_and_customers_have_particulars():
    bank = build_bank(300, 5)
    balances = {account: account.opening_balance for account in bank.accounts if account.owner}
    for payment in bank.payments:
        for account, sign in ((payment.source, -1), (payment.target, 1)):
            if account in balances and account.currency == payment.currency:
                balances[account] += sign * payment.cents / 100
                assert balances[account] > -0.01
    people = [party for party in bank.parties if party.kind == "person"]
    assert all(all(person.particulars.values()) for person in people)


def test_the_demo_answers_questions_on_its_particulars(demo, converse):
    due = demo.graph.read(
        "MATCH (c:Customer {risk_rating: 'high'}) WHERE date(c.last_review) < date() - duration('P1Y') "
        "RETURN count(c) AS n"
    )
    overdue, hits = converse("high-risk customers overdue for review", "Do any counterparties have a sanctions hit?")
    assert overdue["answer"].startswith(f"{due[0]['n']:,} customers")
    assert {found["counterparty"] for found in hits["tool_calls"][0]["result"]["hits"]} == {"Zorvetta Marine Trdg Ltd"}
