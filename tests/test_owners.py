import json
import random
from fractions import Fraction
from itertools import pairwise
from math import prod

import networkx
import pytest

from kyc.tools.core.stakes import Chains, Stake


@pytest.fixture
def owners(empty, kyc, call, tmp_path):
    def find(stakes, company="C"):
        (tmp_path / "o.csv").write_text("owner_id,company_id,share,control\n" + "\n".join(stakes.split()))
        (tmp_path / "c.csv").write_text(
            "id,name,sanctioned,is_pep\nX,Xavier Quon,yes,no\nY,Yola Brandt,yes,no\nZ,Zed Orr,no,yes\n"
        )
        assert (
            kyc("import", "ownership", tmp_path / "o.csv").code
            == kyc("import", "customers", tmp_path / "c.csv").code
            == 0
        )
        return call(empty, "find_owners", company_id=company)

    return find


def test_chains_multiply_and_add_exactly(owners):
    result = owners("A,C,50 B,C,50 P,A,60 Q,A,40 Q,B,1/3 R,B,50 S,B,1/9,yes")
    people = {o.id: (o.share_exact, o.beneficial) for o in result.owners if not o.is_company}
    assert people == {"Q": ("110/3", True), "P": ("30", True), "R": ("25", True), "S": ("50/9", False)}
    assert result.unexplained_share == 2.7778 and not result.blocked and result.view()


@pytest.mark.parametrize(
    ("stakes", "is_blocked"),
    [
        ("X,A,50 A,B,50 B,C,50", True),
        ("X,A,50 X,B,50 A,C,25 B,C,25", True),
        ("X,C,25 Y,C,25", True),
        ("X,A,25 X,B,25 A,C,50 B,C,50", False),
        ("X,C,40 X,A,40 A,C,60", False),
        ("X,C,10,yes Z,C,90", False),
    ],
)
def test_the_fifty_percent_rule(owners, stakes, is_blocked):
    assert owners(stakes).blocked is is_blocked


def test_ranges_loops_and_excess_are_reported(owners):
    result = owners("X,C,20-60 A,C,90 C,A,10 P,A,50 K,C,,yes")
    by_id = {owner.id: owner for owner in result.owners}
    assert (by_id["X"].beneficial, by_id["X"].possibly_beneficial, by_id["P"].share, by_id["K"].control) == (
        False,
        True,
        45,
        True,
    )
    assert (result.loops, result.blocked, result.possibly_blocked) == ([["C", "A"]], False, True)
    assert "over 100%" in result.warnings[0] and result.view()


def test_only_a_confirmed_hit_blocks(owners, empty, kyc, call, tmp_path):
    (tmp_path / "list.csv").write_text("id,schema,name\nE1,Person,Zed Orr\n")
    kyc("import", "list", tmp_path / "list.csv")
    assert not owners("Z,C,50").blocked
    kyc("screen", "--confirm", "Z", "E1", "--reason", "same passport")
    assert call(empty, "find_owners", company_id="C").blocked


@pytest.mark.parametrize("seed", range(30))
def test_shares_equal_the_sum_over_simple_paths(seed):
    chance = random.Random(seed)
    graph = networkx.gnp_random_graph(7, 0.3, seed, directed=True)
    share = {edge: Fraction(chance.randint(1, 9), 30) for edge in graph.edges}
    holders = {
        str(c): [Stake(str(o), share[o, c], share[o, c], False, 0) for o in graph.predecessors(c)] for c in graph
    }
    paths = {owner: list(networkx.all_simple_paths(graph, owner, 0)) for owner in range(1, 7)}
    expected = {str(o): sum(prod(share[e] for e in pairwise(path)) for path in own) for o, own in paths.items() if own}
    assert {owner: low for owner, (low, _) in Chains(holders).shares("0").items()} == expected


def party(id, type):
    details = {"names": [{"fullName": id}]} if type == "person" else {"name": id}
    return {"recordId": id, "recordType": type, "recordDetails": details}


def stake(owner, company, date, share, way="direct", status="new"):
    interests = [{"type": "shareholding", "directOrIndirect": way, "share": share}]
    details = {"subject": company, "interestedParty": owner, "interests": interests}
    head = {"recordId": owner + company, "recordType": "relationship", "recordStatus": status, "statementDate": date}
    return head | {"recordDetails": details}


def test_bods_takes_the_latest_statement_and_counts_a_declared_stake_once(empty, kyc, call, tmp_path):
    statements = [
        *(party(id, "person" if id in "PQ" else "entity") for id in "PQAC"),
        stake("A", "C", "2021-01-01", {"exact": 60}, status="updated"),
        stake("A", "C", "2020-01-01", {"exact": 10}),
        stake("P", "A", "2020-01-01", {"minimum": 75, "maximum": 100}),
        stake("P", "C", "2020-01-01", {"exact": 50}, way="indirect"),
        stake("Q", "C", "2020-01-01", {"exact": 40}),
        stake("Q", "C", "2022-01-01", {"exact": 40}, status="closed"),
    ]
    (tmp_path / "bods.json").write_text(json.dumps(statements))
    assert (
        "10 statements held 4 parties and 4 stakes, of which 1 have ended"
        in kyc("import", "ownership", tmp_path / "bods.json").out
    )
    result = call(empty, "find_owners", company_id="C")
    assert [(o.id, o.share, o.share_max, o.beneficial) for o in result.owners] == [
        ("A", 60, 60, False),
        ("P", 50, 60, True),
    ]


def test_follow_the_money(empty, kyc, call, tmp_path):
    entities = [
        {"id": "p", "schema": "Person", "caption": "Olga Tarn", "properties": {"topics": ["sanction"]}},
        {"id": "c", "schema": "Company", "properties": {"name": ["Tarn Oil"]}},
        {"id": "o", "schema": "Ownership", "properties": {"owner": ["p"], "asset": ["c"], "percentage": ["51%"]}},
        {"id": "d", "schema": "Directorship", "properties": {"director": ["p"], "organization": ["c"]}},
    ]
    (tmp_path / "ftm.json").write_text("\n".join(map(json.dumps, entities)))
    kyc("import", "ownership", tmp_path / "ftm.json")
    result = call(empty, "find_owners", company_id="Tarn Oil")
    assert (result.blocked, result.owners[0].share, result.owners[0].control) == (True, 51, True)
    entities[2]["properties"]["percentage"] = ["30"]
    entities.append(entities[2] | {"id": "class B"})
    (tmp_path / "ftm.json").write_text("\n".join(map(json.dumps, entities)))
    kyc("import", "ownership", tmp_path / "ftm.json", "--update")
    result = call(empty, "find_owners", company_id="Tarn Oil")
    assert (result.possibly_blocked, result.owners[0].share, result.owners[0].share_max) == (True, 30, 60)


def test_what_is_not_known_of_an_owner_is_said(owners):
    result = owners("SHELL,C,60,unknown Y,C,1,non-controlling Z,C,1,Director")
    assert [owner.id for owner in result.owners if owner.control and owner.share == 1] == ["Z"]
    assert "may be companies with owners of their own: SHELL" in str(result.warnings)
    assert "Not screened, for want of a name: SHELL." in result.warnings
