"""Every action takes one path: who, whether they may, run, record."""

import signal
import stat
import subprocess
import sys

import pytest

from kyc.data.importing.options import Options
from kyc.data.loads import generate_bank, import_table
from kyc.errors import Refused
from kyc.graph.state import read_state
from kyc.reports.writing import write_report
from kyc.tools import all_tools
from kyc.tools.casework.steps import Casework
from kyc.tools.casework.verdicts import give_verdict
from kyc.tools.core.calling import call_tool
from kyc.tools.core.supplies import Caller
from kyc.tools.memories.transfer import export_work, import_work
from kyc.workspace import fault_log
from kyc.workspace.actor import Right, analyst
from kyc.workspace.backup import back_up
from kyc.workspace.fault_log import FaultLog

KILLED_AFTER_THE_WRITE = """
import os, signal
from kyc.cli.main import run
from kyc.graph.connection import Graph

transact = Graph.transact
Graph.transact = lambda graph, work: (transact(graph, work), os.kill(os.getpid(), signal.SIGKILL))
run(["tool", "create_memory", '{"content": "stored, then killed"}'])
"""


def test_each_write_is_announced_and_then_concluded(bank, kyc, tmp_path):
    (tmp_path / "c.csv").write_text("id,name\nC9,Ann Lee\n")
    (tmp_path / "list.csv").write_text("id,schema,name\nX1,Person,Ann Lee\n")
    for kind, *command in (
        ("import", "import", "customers", tmp_path / "c.csv"),
        ("import", "import", "list", tmp_path / "list.csv"),
        ("review", "screen", "--clear", "C9", "X1", "--reason", "younger"),
        ("tool", "tool", "create_memory", {"content": "a note"}),
        ("case", "case", "open", "C1", "--reason", "a tip"),
        ("report", "report"),
        ("export", "memory", "export", tmp_path / "work.jsonl"),
        ("import", "memory", "import", tmp_path / "work.jsonl"),
        ("export", "audit", "export", "--output", tmp_path / "audit.jsonl"),
        ("backup", "backup", tmp_path / "backup.zip"),
        ("generate", "generate", "--customers", 20, "--force"),
    ):
        assert kyc(*command).code == 0
        *_, intent, outcome = bank.audit.entries()
        assert (intent["kind"], intent["action"], intent["user"]) == ("intent", kind, bank.settings.user)
        assert (outcome["kind"], outcome["intent"], outcome["status"]) == (kind, intent["entry"], "ok")
    assert "no outcome" not in kyc("audit", "show", "--last", 100).out


def test_a_failed_import_is_on_record(bank, kyc, tmp_path):
    (tmp_path / "t.csv").write_text("timestamp,from,to,amount\n2025-01-01,A,B,much\n")
    assert kyc("import", "transactions", tmp_path / "t.csv").code == 1
    *_, outcome = bank.audit.entries()
    assert outcome["status"] == "refused" and "line 2" in outcome["error"] and "t.csv" in outcome["question"]


def test_a_kill_leaves_no_write_without_an_entry(bank, kyc):
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER_THE_WRITE]).returncode == -signal.SIGKILL
    assert bank.graph.read("MATCH (m:Memory) RETURN m.content AS c") == [{"c": "stored, then killed"}]
    shown = kyc("audit", "show").out
    assert "stored, then killed" in shown and "no outcome on record" in shown


def test_whoever_may_only_read_changes_nothing_and_is_recorded(bank, tmp_path):
    reader = analyst("ana").limited("a reader", Right.READ)
    path = tmp_path / "c.csv"
    path.write_text("id,name\nC9,Ann Lee\n")
    assert bank.folder.home.exists()
    before = read_state(bank.graph)
    attempts = [
        lambda: import_table(bank, reader, "customers", path, Options("USD", "UTC")),
        lambda: generate_bank(bank, reader, 20, 1, force=True),
        lambda: Casework(bank, reader).open("C1", "a tip"),
        lambda: give_verdict(bank, reader, "cleared", "C1", "X1", "younger"),
        lambda: write_report(bank, reader, "C1"),
        lambda: export_work(bank, reader, tmp_path / "work.jsonl"),
        lambda: import_work(bank, reader, path),
        lambda: back_up(bank, reader, tmp_path / "backup.zip"),
    ]
    for attempt in attempts:
        with pytest.raises(Refused, match="a reader may not"):
            attempt()
    call = call_tool(bank, Caller(reader), all_tools()["create_memory"], {"content": "a note"})
    assert call.evidence.status == "refused" and read_state(bank.graph) == before
    assert [(entry["user"], entry["status"]) for entry in bank.audit.entries()] == [("ana", "refused")] * 9


@pytest.mark.parametrize(
    ("broken", "command"),
    [
        ("kyc.tools.customer.cases_on", ["tool", "get_customer_and_accounts", {"customer_id": "C1"}]),
        ("kyc.agent.answering.Answering.answer", ["ask", "Who is Maria Lopez?"]),
        ("kyc.graph.cases.all_cases", ["case", "list"]),
    ],
)
def test_an_unexpected_error_names_a_private_log_with_no_customer_in_it(bank, kyc, monkeypatch, broken, command):
    def breaks(*arguments):
        raise KeyError("Maria Lopez")

    monkeypatch.setattr(broken, breaks)
    outcome = kyc(*command)
    path = bank.settings.home / "faults.log"
    assert outcome.code == 1 and str(path) in outcome.out + outcome.err and "Traceback" not in outcome.err
    logged = path.read_text()
    assert "KeyError" in logged and "in breaks" in logged and "Maria" not in logged
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_fault_log_rotates(tmp_path, monkeypatch):
    monkeypatch.setattr(fault_log, "MAX_BYTES", 300)
    for _ in range(40):
        FaultLog(tmp_path).explain(ValueError())
    files = [path.stat() for path in tmp_path.iterdir()]
    assert len(files) == 4 and all(file.st_size <= 300 and stat.S_IMODE(file.st_mode) == 0o600 for file in files)


def test_an_intent_names_its_case_and_a_tool_that_is_not_offered_is_on_record(bank, kyc):
    (case,) = kyc("case", "open", "C1", "--reason", "a tip", "--json").json["cases"]
    kyc("case", "close", "--outcome", "explained", "--reason", "a sale")
    assert kyc("tool", "write_cypher", {"query": "CREATE (:X)"}).code == 1
    *_, intent, _, refusal = bank.audit.entries()
    assert case["id"] in intent["question"]
    assert (refusal["status"], refusal["tool_calls"][0]["name"]) == ("refused", "write_cypher")
