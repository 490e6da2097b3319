import random
import subprocess
import sys

import pytest

from kyc.workspace.audit import AuditLog
from kyc.workspace.folder import Folder
from tests.stand_ins import Calls


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("KYC_HOME", str(tmp_path))
    log = AuditLog(Folder(tmp_path))
    for number in range(6):
        log.append("feedback", "ana", reason=f"ünï {number}")
    return log


def test_a_turn_is_recorded_whole_and_without_secrets(bank, kyc, stand_in, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-secret-key")
    stand_in.as_openai(Calls("get_customer_and_accounts", {"customer_id": "C1"}), "She is a PEP.")
    kyc("ask", f"Who is C1? a-secret-key {bank.graph.address.password}")
    entry = kyc("audit", "export").json
    assert (entry["user"], entry["model"], entry["answer"]) == (
        bank.settings.user,
        "openai:stand-in",
        "Maria Lopez (C1, watchlisted, PEP) has 2 accounts and 5 transactions. [1.1]",
    )
    assert (entry["question"], entry["tokens"]) == ("Who is C1? [secret] [secret]", {"input": 14, "output": 6})
    assert entry["prompt_version"] and entry["seconds"] > 0 and entry["tool_calls"][0]["result"]["total"] == 5


def test_any_changed_byte_names_its_entry(log):
    original, chance = log.path.read_bytes(), random.Random(3)
    for place in chance.sample(range(len(original)), 300):
        log.path.write_bytes(original[:place] + bytes([original[place] ^ 1]) + original[place + 1 :])
        assert log.verify().altered == original[:place].count(b"\n") + 1


def test_a_removed_or_moved_entry_is_named(log, kyc):
    lines = log.path.read_bytes().splitlines(keepends=True)
    for altered in (lines[:2] + lines[3:], [*lines[:2], lines[3], lines[2], *lines[4:]]):
        log.path.write_bytes(b"".join(altered))
        outcome = kyc("audit", "verify")
        assert outcome.code == 1 and outcome.out.startswith("Entry 3 ")


def test_a_cut_tail_shows_against_a_noted_head(log, kyc):
    head = kyc("audit", "verify").out.split()[-1]
    log.append("feedback", "ana")
    assert kyc("audit", "verify", "--head", head).code == 0
    log.path.write_bytes(b"".join(log.path.read_bytes().splitlines(keepends=True)[:4]))
    assert kyc("audit", "verify").code == 0 and kyc("audit", "verify", "--head", head).code == 1


def test_a_write_cut_by_a_crash_is_recorded_by_the_next(log):
    with log.path.open("ab") as file:
        file.write(b'{"entry": 7, "previ')
    assert log.verify().altered == 7
    log.append("feedback", "ana")
    assert (log.verify().altered, log.verify().entries, log.verify().torn) == (None, 7, 1)


def test_processes_share_one_chain(log):
    code = (
        "from kyc.workspace import Workspace; from kyc.workspace.settings import load_settings\n"
        "for _ in range(20): Workspace(load_settings()).audit.append('feedback', 'ana')"
    )
    assert [process.wait() for process in [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]] == [0] * 3
    assert (log.verify().altered, log.verify().entries) == (None, 66)


def test_bad_turns_export_as_replays(bank, kyc, tmp_path):
    kyc(stdin="Who is C1?\n/good\nIs she in a ring?\n/bad too long\nWho is C2?\n/new\nWho is C3?\n")
    assert kyc("audit", "export", "--bad", "--output", tmp_path / "bad.yaml").code == 0
    assert "Marked bad: too long" in (tmp_path / "bad.yaml").read_text()
    replayed = kyc("replay", tmp_path / "bad.yaml", "--json").lines
    assert [turn["question"] for turn in replayed] == ["Who is C1?", "Is she in a ring?"]
