"""Past imports, and taking them back."""

import json
import random

import pytest

from kyc.data.history.claims import NEW, Claim, Record, with_claim, without_claims
from kyc.data.history.undoing import _Undo
from tests import list_files

FILES = [
    ("customers", "id,name,pep,desk\nC1,Ann Lee,no,North\nC2,Bo Ray,no,South\n"),
    ("accounts", "id,customer_id,currency\nA1,C1,USD\nA3,C3,EUR\n"),
    ("transactions", "id,date,from,to,amount\nT1,2025-03-13,A1,X,5\nT2,2025-03-14,X,A3,6\n"),
    ("customers", "id,name,kind,pep\nC1,Ann Leigh,person,yes\nO1,Quill Ltd,company,no\n"),
    ("ownership", "owner,company,share\nO1,K,60\nC2,K,40\n"),
    ("transactions", "id,date,from,to,amount\nT2,2025-03-14,X,A3,6\nT3,2025-03-15,A3,Y,7\n"),
    ("identifiers", "customer_id,kind,value\nC1,email,a@example.com\nC4,email,a@example.com\n"),
    ("ownership", "owner,company,share\nO1,K,55\n"),
]


@pytest.fixture
def load(empty, kyc, tmp_path):
    def run(kind, content, name="file.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        outcome = kyc("import", kind, tmp_path / name, "--update")
        assert outcome.code == 0, outcome.err

    return run


def data(workspace):
    def own(values):
        return sorted((name, value) for name, value in values.items() if not name.startswith("kyc"))

    nodes = workspace.graph.read("MATCH (n:!(KycState|KycImport)) RETURN labels(n) AS labels, properties(n) AS values")
    links = workspace.graph.read("MATCH (a)-[r]->(b) RETURN [a.id, type(r), b.id] AS ends, properties(r) AS values")
    return sorted((sorted(n["labels"]), own(n["values"])) for n in nodes), sorted(
        (r["ends"], own(r["values"])) for r in links
    )


@pytest.mark.parametrize("undone", [[3, 0, 2], [4, 1, 5, 7]])
def test_undoing_in_any_order_equals_never_importing(empty, kyc, load, undone):
    for number, file in enumerate(FILES):
        if number not in undone:
            load(*file)
    wanted = data(empty)
    empty.graph.write("MATCH (n) DETACH DELETE n")
    for file in FILES:
        load(*file)
    for number in undone:
        assert kyc("import", "--undo", number + 1).code == 0
    assert data(empty) == wanted
    assert kyc("import", "--list").out.count(", undone.") == len(undone)


def test_claims_add_up_as_if_a_withdrawn_one_had_never_been_made():
    chance = random.Random(2)
    for _ in range(500):
        start = chance.choice([NEW, Record(frozenset(), {"a": "older"})])
        claims = [
            Claim(by, [], dict.fromkeys(chance.sample("abc", 2), by), chance.choice(["sets", "sets", "replaces"]))
            for by in range(1, 6)
        ]
        withdrawn = chance.sample(range(1, 6), chance.randint(1, 4))
        record = expected = start
        for claim in claims:
            record = with_claim(record, claim)
            expected = expected if claim.by in withdrawn else with_claim(expected, claim)
        for number in withdrawn:
            record = without_claims(record, number)
        assert [record.values.get(name) for name in "abc"] == [expected.values.get(name) for name in "abc"]


def test_notes_and_cases_outlast_an_undo_and_find_their_records_again(empty, kyc, load, call):
    for file in FILES[:3]:
        load(*file)
    call(empty, "create_memory", content="Asked about T1", customer_ids=["C1"], transaction_ids=["T1"])
    kyc("case", "open", "C1", "--reason", "tip")
    said = [kyc("import", "--undo", "last").out for _ in range(3)]
    assert "notes or cases refer to them: 1 record" in said[-1]
    assert empty.graph.read("MATCH (n:Customer|Account|Transaction) RETURN n.id, n.name") == [
        {"n.id": "C1", "n.name": None}
    ]
    assert "C1" in kyc("case", "list").out and call(empty, "recall_memories", entity_ids=["C1"]).memories
    for file in FILES[:3]:
        load(*file)
    assert call(empty, "recall_memories", entity_ids=["T1"]).memories[0].content == "Asked about T1"


def test_a_killed_undo_is_flagged_and_finishes_when_rerun(empty, kyc, load, monkeypatch):
    def dies(*_):
        raise KeyboardInterrupt

    load(*FILES[2])
    with monkeypatch.context() as patch:
        patch.setattr(_Undo, "_nodes", dies)
        assert kyc("import", "--undo", "file.csv").code == 130
    assert "undo of import 1" in kyc("tool", "find_customer_rings").json["warnings"][0]
    assert kyc("import", "--undo", "1").code == 0 and data(empty) == ([], [])
    assert "undone already" in kyc("import", "--undo", "1").err and "no import" in kyc("import", "--undo", "9").err


def test_undoing_a_list_brings_back_its_last_version(empty, kyc, load):
    for name in ("DRAVOMIR", "QUENNELL"):
        load("list", list_files.FILES["sdn.xml"].replace("DRAVOMIR", name), "sdn.xml")
    assert "later import" in kyc("import", "--undo", "1").err
    kyc("import", "--undo", "2")
    assert kyc("tool", "screen_name", {"name": "Ilse Dravomir"}).json["hits"]
    kyc("import", "--undo", "1")
    assert "no sanctions list" in kyc("tool", "screen_name", {"name": "Ilse Dravomir"}).json["error"]


def test_a_register_of_beneficial_owners(empty, load, call):
    def record(id, type, **details):
        return {"recordId": id, "recordType": type, "recordDetails": details}

    names = [{"type": "former", "fullName": "Ann Old"}, {"type": "legal", "givenName": "Ann", "familyName": "Lee"}]
    interests = {
        "K1": {"type": "unknownInterest"},
        "K2": {"type": "shareholding", "share": {"exclusiveMinimum": 50, "maximum": 75}},
        "K3": {"type": "otherInfluenceOrControl", "beneficialOwnershipOrControl": True},
    }
    stakes = [
        record(f"R{id}", "relationship", subject=id, interestedParty="P", interests=[one])
        for id, one in interests.items()
    ]
    load("ownership", json.dumps([record("P", "person", names=names), *stakes]), "register.json")
    unknown, most, declared = (call(empty, "find_owners", company_id=id).owners[0] for id in interests)
    assert unknown.name == "Ann Lee" and unknown.possibly_beneficial and not unknown.beneficial
    assert most.control and declared.beneficial
    assert empty.graph.read("MATCH (p:Owner) RETURN p.aliases AS a") == [{"a": ["Ann Old"]}]
