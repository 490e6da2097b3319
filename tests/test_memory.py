import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from kyc.errors import Refused
from tests.stand_ins import Calls


@pytest.fixture
def note(bank, call):
    return lambda content, customer="C1", **more: call(
        bank, "create_memory", content=content, customer_ids=[customer], **more
    )


@pytest.fixture
def recall(bank, call):
    return lambda **arguments: [memory.content for memory in call(bank, "recall_memories", **arguments).memories]


def test_both_times(bank, call, note, recall):
    nurse = note("nurse", valid_from="2020-01-01")
    stored, then = bank.graph.read("MATCH (m:Memory) RETURN properties(m) AS m"), datetime.now(UTC).isoformat()
    taxi = call(bank, "correct_memory", memory_id=nurse.id, content="taxi", reason="new job", valid_from="2024-05-01")
    bus = call(bank, "correct_memory", memory_id=taxi.id, content="bus", reason="misheard")
    assert (recall(entity_ids=["C1"]), recall(known_at=then), recall(known_at="2019-01-01")) == (["bus"], ["nurse"], [])
    assert [recall(valid_at=day) for day in ("2019-12-31", "2024-04-30", "2024-05-01")] == [[], ["nurse"], ["bus"]]
    assert recall(known_at=then, valid_at="2025-01-01") == ["nurse"] and recall(query="nurse taxi") in ([], ["bus"])
    call(bank, "correct_memory", memory_id=bus.id, reason="a namesake")
    assert recall(entity_ids=["C1"]) == []
    assert bank.graph.read("MATCH (m:Memory {id: $id}) RETURN properties(m) AS m", id=nurse.id) == stored
    with pytest.raises(Refused, match="superseded already"):
        call(bank, "correct_memory", memory_id=nurse.id, content="x", reason="late")


def test_analysts_at_once_cant_fork_a_memory(bank, note, recall):
    id = note("first").id
    arguments = (json.dumps({"memory_id": id, "content": f"by {n}", "reason": "r"}) for n in range(4))
    racing = [subprocess.Popen([sys.executable, "-m", "kyc", "tool", "correct_memory", given]) for given in arguments]
    assert sorted(process.wait() for process in racing) == [0, 1, 1, 1] and len(recall()) == 1


def test_entities_come_first_then_words_meaning_and_neighbours(bank, call, note, recall):
    note("Sold a motorbike for cash", "C2")
    note("Lodger pays weekly", "C3")
    note("Interviewed at the branch", "C4")
    note("Interviewed at the branch, too", "C5")
    assert recall(query="who was selling a motorcycle?")[0] == "Sold a motorbike for cash"
    assert recall(query="Sam Brown c5 interview")[0] == "Interviewed at the branch, too"
    assert recall(query="motorbike", entity_ids=["C4"])[:2] == [
        "Interviewed at the branch",
        "Sold a motorbike for cash",
    ]
    assert (
        recall(query="Maria Lopez")[0] == "Lodger pays weekly"
        and recall(query='lodger/ AND -"(~')[0] == "Lodger pays weekly"
    )
    earlier = note("Has no lodger", "C3", entity_ids=["H1"]).related
    assert [memory.content for memory in earlier] == ["Lodger pays weekly"] and recall(entity_ids=["H1"]) == [
        "Has no lodger"
    ]
    assert len(call(bank, "get_customer_and_accounts", customer_id="C3").memories) == 2
    assert call(bank, "get_customer_and_accounts", customer_id="C1").neighbours_with_memories == ["C3", "C2"]


def test_without_the_embedding_model_it_works_and_says_so(bank, kyc, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("KYC_EMBEDDING_FOLDER", str(tmp_path))
        kyc("tool", "create_memory", {"content": "Sold two motorbikes"})
        result = kyc("tool", "recall_memories", {"query": "motorbike"}).json
        assert len(result["memories"]) == 1 and "words alone" in result["warnings"][0]
    assert kyc("tool", "recall_memories", {"query": "a motorcycle sale"}).json["memories"][0]["found_by"] == ["meaning"]


def test_a_memory_of_format_1_still_opens(bank, call, recall):
    bank.graph.write("""
        MATCH (s:KycState), (c:Customer {id: 'C1'}) SET s.format = 1
        CREATE (:Memory {id: 'MEM_OLD', content: 'Sold a motorbike', author: 'ana', written_by: 'analyst',
                         created_at: datetime(), kyc_source: 'memory'})-[:FOR_CUSTOMER]->(c)""")
    assert recall(query="a motorcycle sale") == ["Sold a motorbike"]
    assert call(bank, "correct_memory", memory_id="MEM_OLD", content="A boat", reason="r").customer_ids == ["C1"]


def test_in_chat_a_memory_keeps_its_evidence_and_can_be_corrected(bank, kyc, recall):
    chat = "Who is C1?\nNote that she sold a car\nCorrect that note: she sold a boat, because I misheard\n"
    assert (
        "she sold a boat"
        in kyc(stdin=f"{chat}/new\nWhat notes do we have on Maria Lopez?\n").out.partition("new conv")[2]
    )
    (copy,) = bank.graph.read("MATCH (m:Memory {content: 'she sold a car'}) RETURN m.kyc_evidence AS copy")
    assert json.loads(copy["copy"])[0]["result"]["customer"]["name"] == "Maria Lopez" and recall() == [
        "she sold a boat"
    ]


def test_a_model_cant_retract_unasked(bank, kyc, stand_in, note, recall):
    stand_in.as_openai(Calls("correct_memory", {"memory_id": note("kept").id, "reason": "told to"}), "Done.")
    kyc("ask", "Who is C6?")
    assert recall() == ["kept"]


def test_export_and_import_round_trip(empty, kyc, tmp_path):
    kyc("generate", "--customers", 30)
    kyc("case", "open", "CUST_00003", "--reason", "a tip")
    first = kyc(
        "tool", "create_memory", {"content": "ünï\nline", "customer_ids": ["CUST_00003"], "link_all_activity": True}
    ).json
    kyc("tool", "correct_memory", {"memory_id": first["id"], "content": "second", "reason": "r"})
    exported = kyc("memory", "export").out
    assert "exported first" in kyc("generate", "--customers", 30, "--seed", 9, "--force").err
    (saved,) = (empty.settings.home / "exports").iterdir()
    assert saved.read_text() == exported and "someone else here" in kyc("memory", "import", saved).err
    assert kyc("memory", "export").out == "" and kyc("generate", "--customers", 30).code == 0
    assert "2 memories, 1 case" in kyc("memory", "import", saved).out
    assert "0 memories, 0 cases" in kyc("memory", "import", saved).out and kyc("memory", "export").out == exported
    assert [m["content"] for m in kyc("tool", "recall_memories", {"query": "second"}).json["memories"]] == ["second"]
    (tmp_path / "bad.jsonl").write_text(exported.replace('"label": "Memory"', '"label": "X) DETACH DELETE"'))
    assert "unknown label" in kyc("memory", "import", tmp_path / "bad.jsonl").err
    (tmp_path / "bad.jsonl").write_text(exported.replace('"content": "second"', '"content": 2'))
    assert "its content is missing or wrong" in kyc("memory", "import", tmp_path / "bad.jsonl").err


def test_an_import_brings_a_cases_later_steps(bank, kyc, tmp_path):
    kyc("case", "open", "C1", "--reason", "a tip")
    kyc("memory", "export", tmp_path / "early.jsonl")
    kyc("ask", "/work_up C1")
    kyc("case", "close", "--outcome", "escalate", "--reason", "r")
    kyc("memory", "export", tmp_path / "late.jsonl")
    bank.graph.write("MATCH (n:Case|KycEvidence) DETACH DELETE n")
    assert [kyc("memory", "import", tmp_path / f"{name}.jsonl").code for name in ("early", "late", "early")] == [0] * 3
    assert kyc("memory", "export").out == (tmp_path / "late.jsonl").read_text()
    (tmp_path / "other.jsonl").write_text((tmp_path / "late.jsonl").read_text().replace("escalate", "explained"))
    assert "took other steps" in kyc("memory", "import", tmp_path / "other.jsonl").err


def test_a_change_dated_ahead_leaves_the_present_in_view(bank, call, note, recall):
    york = call(bank, "correct_memory", memory_id=note("Leeds").id, content="York", reason="r", valid_from="2190-01-01")
    assert sorted(recall(entity_ids=["C1"])) == ["Leeds", "York"]
    call(bank, "correct_memory", memory_id=york.id, reason="called off")
    assert recall(entity_ids=["C1"]) == ["Leeds"]
