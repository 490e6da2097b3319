import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pexpect
import pytest

from tests.stand_ins import Fails

ROOT = Path(__file__).parents[1]
SLOW = "UNWIND range(1, 99999) AS a UNWIND range(1, 9999999) AS b RETURN max(a + b)"


def test_a_ring_reads_as_a_path_and_tables_cut_nothing(bank, kyc):
    wide = "RETURN " + ", ".join(f"'IDENTIFIER_{n:020}' AS c{n}" for n in range(5))
    out = kyc(
        stdin=f'/find_customer_rings\n/get_customer_and_accounts "Maria Lopez" tx_limit=9\n/read_cypher {wide}\n'
    ).out
    assert "A1 Maria Lopez (C1, watchlisted, PEP)" in out and "↓ 12,480.50 USD  2025-03-04 00:00  T1" in out
    assert any(line.split()[:5] == ["T3", "2025-03-07", "in", "11,750.25", "USD"] for line in out.splitlines())
    assert all(f"c{n}: IDENTIFIER_{n:020}" in out for n in range(5)) and "\x1b" not in out


def test_hostile_text_stays_text(bank, kyc):
    for outcome in (
        kyc(stdin="Who is C6?\n/evidence 1\n/read_cypher MATCH (t:Transaction) RETURN t.reference\n"),
        kyc("tool", "get_customer_and_accounts", {"customer_id": "C6"}),
        kyc("audit", "show"),
    ):
        assert "[bold red]x[/]" in outcome.out and not {"\x1b", "\x07"} & set(outcome.out + outcome.err)
    assert bank.graph.read("MATCH (m:Memory) RETURN m") == []


def test_an_unknown_command_never_reaches_the_model(bank, kyc, stand_in):
    stand_in.as_openai()
    outcome = kyc(stdin="/find_rings\n/\n/help\nquit\nWho is C1?\n")
    assert "Did you mean find_customer_rings?" in outcome.out and "/read_cypher" in outcome.out
    assert (outcome.code, stand_in.requests) == (0, [])


def test_a_saved_chat_replays_and_a_miss_exits_1(bank, kyc, tmp_path):
    saved = tmp_path / "case.yaml"
    kyc(stdin=f"Who is C1?\n/find_shared_identifiers C1\n/save {saved}\n")
    assert kyc("replay", saved).code == 0
    saved.write_text(saved.read_text().replace("- get_customer_and_accounts", "- find_customer_rings"))
    missed = kyc("replay", saved)
    assert missed.code == 1 and "Turn 1 missed: expected find_customer_rings" in missed.err


@pytest.mark.parametrize("content", [b"- question: x\n  expects: {}", b"a: [", b"", "- é".encode("utf-16")])
def test_a_bad_replay_gets_one_line(kyc, tmp_path, content):
    (tmp_path / "bad.yaml").write_bytes(content)
    outcome = kyc("replay", tmp_path / "bad.yaml")
    assert outcome.code == 2 and outcome.err.count("\n") == 1 and "bad.yaml" in outcome.err


def in_terminal(*arguments):
    """A test run in the background would otherwise pass on its shell's deafness to Ctrl-C."""
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return pexpect.spawn(sys.executable, list(arguments), encoding="utf-8", timeout=120, preexec_fn=hear)


def chat_in_terminal(*arguments):
    chat = in_terminal(str(ROOT / "kyc_agent.py"), *arguments)
    chat.expect("kyc>")
    return chat


def test_keys_in_a_real_terminal(bank, monkeypatch):
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    chat = chat_in_terminal("--allow-writes")
    chat.send("/get_cu\t")
    chat.expect("stomer_and_accounts")
    chat.send(" C1\r")
    chat.expect("has 2 accounts")
    chat.expect("kyc>")
    chat.send(f"/read_cypher {SLOW}\r")
    chat.expect(pexpect.TIMEOUT, timeout=4)
    chat.sendintr()
    chat.expect("Cancelled")
    chat.expect("kyc>")
    chat.send("Is she in\x1b\ra ring?\r")
    chat.expect("Found 1 ring")
    chat.expect("kyc>")
    chat.send("/write_cypher CREATE (:X)\r")
    chat.expect("y/N")
    chat.send("y\r")
    chat.expect("was run")
    chat.expect("kyc>")
    chat.sendeof()
    chat.expect(pexpect.EOF)
    assert chat.wait() == 0 and len(bank.graph.read("MATCH (x:X) RETURN x")) == 1


@pytest.mark.parametrize("kind", ["as_openai", "as_large_ollama"])
def test_ctrl_c_while_a_model_thinks_keeps_the_chat(bank, stand_in, monkeypatch, kind):
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    getattr(stand_in, kind)(Fails(wait=60))
    chat = chat_in_terminal()
    chat.send("Who is C1?\r")
    assert any(chat.expect([pexpect.TIMEOUT], timeout=0.2) or stand_in.requests for _ in range(400))
    chat.sendintr()
    chat.expect("Cancelled", timeout=20)
    assert "Traceback" not in chat.before
    chat.expect("kyc>")
    chat.send("/get_customer_and_accounts C2\r")
    chat.expect("has 1 account")
    chat.close()


def interrupt(process, at, wait=0):
    process.expect(at)
    time.sleep(wait)
    process.sendintr()
    process.expect(["Cancelled", "Interrupted"], timeout=60)
    assert "Traceback" not in process.before


def test_ctrl_c_at_each_stage_of_a_first_run(own_home, monkeypatch):
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    for stage in ("Starting Neo4j", "Inventing a bank", "Loading the graph"):
        generating = in_terminal("-m", "kyc", "generate", "--customers", "1500")
        interrupt(generating, stage, wait=0.3 * (stage != "Inventing a bank"))
        generating.expect(pexpect.EOF)
        assert generating.wait() == 130 and "Traceback" not in generating.before

    chat = chat_in_terminal("--allow-writes")
    chat.send("half a question\x03")
    for line, stage in (
        ("/list_alerts", "Loading the graph"),
        ("/list_alerts", "Looking for rings"),
        ("/write_cypher CREATE (:X)", "y/N"),
    ):
        chat.expect("kyc>")
        chat.send(f"{line}\r")
        interrupt(chat, stage)
    chat.expect("kyc>")
    chat.send("/read_cypher RETURN COUNT { (:Customer) } AS c, COUNT { (:X) } AS x\r")
    chat.expect("c = 1500, x = 0")
    chat.expect("kyc>")
    chat.sendeof()
    assert chat.wait() == 0 and own_home.audit.verify().altered is None


def test_a_reader_that_stops_early_brings_no_traceback(bank):
    command = [sys.executable, "-m", "kyc", "ask", "Who is C1?"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as asking:
        asking.stdout.close()
        assert "Traceback" not in asking.stderr.read()
