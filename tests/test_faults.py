"""Whatever is killed or runs out, what was acknowledged is still there and the next command works."""

import json
import os
import resource
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from kyc.agent.conversation import Conversation
from kyc.errors import DatabaseError
from kyc.workspace import Workspace
from tests.banks import load_small_bank
from tests.stand_ins import Calls, Fails

SLOW = "UNWIND range(1, 99999) AS a UNWIND range(1, 9999999) AS b RETURN max(a + b)"
MEMORIES = "MATCH (m:Memory) RETURN m.id AS id, m.content AS content, COUNT { (m)-->() } AS links"
LINKS = 8  # C1, her two accounts and their five transactions


def start(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-m", "kyc", *arguments], text=True, **pipes, **options)


def writing_memories(number, name="note"):
    process = start("tool", "create_memory", "-")
    for index in range(number):
        call = {"content": f"{name} {index}", "customer_ids": ["C1"], "link_all_activity": True}
        print(json.dumps(call), file=process.stdin, flush=True)
    return process


def assert_kept_whole(graph, lines):
    stored = {row["id"]: row for row in graph.read(MEMORIES)}
    acknowledged = [result for line in lines if line.endswith("\n") and "id" in (result := json.loads(line))]
    assert acknowledged and all(stored[result["id"]]["content"] == result["content"] for result in acknowledged)
    assert {row["links"] for row in stored.values()} == {LINKS}
    assert len({row["content"] for row in stored.values()}) == len(stored)


def wait_for(condition):
    assert any(condition() or time.sleep(0.05) for _ in range(2400))


def is_running(graph, start):
    return graph.read("SHOW TRANSACTIONS YIELD currentQuery AS q WHERE q STARTS WITH $start RETURN q", start=start)


def test_eight_processes_write_memories_at_once(bank):
    writers = [writing_memories(10, f"writer {number}") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        outputs = list(pool.map(lambda writer: writer.communicate()[0], writers))
    assert [writer.returncode for writer in writers] == [0] * 8
    assert_kept_whole(bank.graph, "".join(outputs).splitlines(keepends=True))
    verdict = bank.audit.verify()
    assert (len(bank.graph.read(MEMORIES)), verdict.entries, verdict.altered) == (
        80,
        160,
        None,
    )  # an intent and an outcome each


def test_the_product_is_killed_mid_write(bank, kyc):
    with writing_memories(200) as writer:
        lines = [writer.stdout.readline() for _ in range(5)]
        writer.kill()
        lines += writer.stdout.readlines()
    assert_kept_whole(bank.graph, lines)
    assert kyc("tool", "create_memory", {"content": "after"}).code == kyc("audit", "verify").code == 0


def test_the_product_is_killed_mid_turn(bank, kyc, stand_in):
    stand_in.as_openai(Calls("get_customer_and_accounts", {"customer_id": "C1"}), Fails(wait=30))
    with start("ask", "Who is C1?") as asking:
        wait_for(lambda: len(stand_in.requests) == 2)
        asking.kill()
    (call,) = kyc("ask", "-c", "Is she in a ring?", "--model", "builtin", "--json").json["tool_calls"]
    assert (call["arguments"], call["evidence"]) == ({"customer_id": "C1"}, 2)


def test_a_lock_dies_with_its_holder(bank, kyc):
    hold = "import sys, time\nfrom kyc.files import exclusive\n"
    hold += "with exclusive(sys.argv[1]): print(flush=True); time.sleep(99)"
    with subprocess.Popen([sys.executable, "-c", hold, bank.folder.lock("audit")], stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        holder.kill()
    assert bank.folder.lock("audit").exists() and kyc("tool", "find_customer_rings").code == 0


def test_neo4j_is_killed_mid_write_and_mid_turn(own_home, kyc):
    load_small_bank(own_home.graph)
    server = own_home.server
    with writing_memories(40) as writer:
        lines = [writer.stdout.readline() for _ in range(5)]
        psutil.Process(server.running().pid).kill()
        writer.stdin.close()
        lines += writer.stdout.readlines()
    assert len(lines) == 40 and sum('"error"' in line for line in lines) <= 1  # only a commit in flight can fail
    own_home.graph.close()
    assert_kept_whole(own_home.graph, lines)

    with start("ask", f"/read_cypher {SLOW}") as asking:
        wait_for(lambda: is_running(own_home.graph, "UNWIND"))
        psutil.Process(server.running().pid).kill()
        out, err = asking.communicate()
    assert asking.returncode == 1 and "Traceback" not in err and "0 rows" not in out
    assert "stopped while it ran this query" in out
    assert "has 2 accounts" in kyc("ask", "-c", "/get_customer_and_accounts C1").out


@pytest.mark.parametrize("tool", ["read_cypher", "write_cypher"])
def test_the_mcp_server_is_killed_mid_call(bank, call, tool):
    """A read is run again. A write isn't, since it may have happened."""
    workspace = Workspace(bank.settings.model_copy(update={"allow_writes": True}))
    work = "UNWIND range(1, 3000) AS a UNWIND range(1, 9999) AS b WITH max(a + b) AS n"

    def kill():
        wait_for(lambda: is_running(bank.graph, work))
        (child,) = [child for child in psutil.Process().children() if "mcp" in child.name()]
        child.kill()

    killer = threading.Thread(target=kill)
    killer.start()
    if tool == "read_cypher":
        assert call(workspace, tool, query=f"{work} RETURN n").rows == [{"n": 12999}]
    else:
        with pytest.raises(DatabaseError, match="may have run"):
            call(workspace, tool, approve=lambda question: True, query=f"{work} CREATE (:X)")
        wait_for(lambda: not is_running(bank.graph, work))
    killer.join()
    assert call(workspace, "read_cypher", query="RETURN COUNT { (:X) } AS n").rows == [{"n": 0}]
    workspace.close()


@pytest.mark.parametrize("room", [10, 500])
def test_a_full_disk_gets_one_line_and_loses_nothing(bank, kyc, room):
    kyc("ask", "/get_customer_and_accounts C1")
    limit = Conversation.latest(bank.folder).path.stat().st_size + room

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    asking = start("ask", "-c", "/find_customer_rings", preexec_fn=fill_disk, env=environment)
    _, err = asking.communicate()
    (line,) = [line for line in err.splitlines() if not line.endswith("…")]  # progress comes first
    assert asking.returncode == 1 and line.startswith("Can't write")
    assert kyc("ask", "-c", "Is she in a ring?", "--json").json["tool_calls"][0]["arguments"] == {"customer_id": "C1"}
    assert kyc("audit", "verify").code == 0


def test_a_conversation_of_500_turns(bank, kyc, stand_in):
    questions = ["/get_customer_and_accounts C1", "/summarize_activity C2", "Is he in a ring?", "/get_neighbors A3"]
    assert "!" not in kyc(stdin="\n".join(questions * 125)).out.replace("! Result", "")
    conversation = Conversation.latest(bank.folder)
    assert len(conversation.turns) == len(conversation.evidence) == 500

    stand_in.as_large_ollama(Calls("find_customer_rings"), "[1.1]")
    assert kyc("ask", "-c", "Any rings?", "--json").json["answer"].startswith("Maria Lopez (C1, watchlisted")
    assert all(len(json.dumps(request["messages"])) < 60_000 for request in stand_in.requests)
    assert "501 entries" in kyc("audit", "verify").out


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (["ask", "ring " * 5000], "20,000"),
        (["tool", "create_memory", {"content": "x" * 20_001}], "20000"),
        (["tool", "read_cypher", {"query": "RETURN " + "[" * 60 + "]" * 60}], "50"),
        (["tool", "read_cypher", {"query": "RETURN range(1, 3000000) AS numbers"}], "20 MB"),
        (["tool", "find_customer_rings", {"max_number_rings": 10_001}], "10000"),
    ],
)
def test_input_past_a_limit_is_refused_with_the_limit(bank, kyc, arguments, limit):
    outcome = kyc(*arguments)
    assert outcome.code == 1 and limit in outcome.err.splitlines()[-1] and bank.graph.read(MEMORIES) == []


def test_a_file_past_a_limit_is_refused_unread(empty, kyc, tmp_path):
    for name, size, command in (("a.xlsx", 201, ["import", "customers"]), ("a.txt", 6, ["replay"])):
        with (tmp_path / name).open("wb") as file:
            file.write(b"PK\x03\x04")
            file.truncate(size * 2**20)
        outcome = kyc(*command, tmp_path / name)
        assert outcome.code == 1 and " MB" in outcome.err and outcome.err.count("\n") == 1
