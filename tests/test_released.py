"""What each release offered still works, and what it stored still opens. scripts/pin_release.py records both."""

import json
import re
import runpy
import subprocess
import sys
import tarfile
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from kyc.cli.main import main, run
from kyc.tools import all_tools
from kyc.workspace.settings import load_settings

ROOT = Path(__file__).parents[1]
RELEASES = sorted(path.name for path in (ROOT / "tests" / "released").iterdir())
WORDING = {"coverage", "warnings", "answer", "error", "description", "summary", "reasons", "explanation", "title"}


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    return ROOT / "tests" / "released" / request.param


@pytest.fixture(scope="module")
def contract(release):
    return json.loads((release / "contract.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def _unpacked(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(release / "workspace.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    yield folder / "workspace"
    run(["db", "stop", "--home", str(folder / "workspace")])


@pytest.fixture
def stored(_unpacked, monkeypatch):
    monkeypatch.setenv("KYC_HOME", str(_unpacked))
    return _unpacked


def losses(then, now, place=""):
    """Where `now` lacks or changes what `then` held. Fields and choices may be added, and sentences reworded."""
    if type(then) is not type(now):
        return [f"{place}: {then!r} became {now!r}"]
    if isinstance(then, dict):
        found = [f"{place}.{key} is gone" for key in then if key not in now]
        for key in then.keys() & now.keys():
            if key not in WORDING or type(then[key]) is not type(now[key]):
                found += losses(then[key], now[key], f"{place}.{key}")
        return found
    if place.endswith(".enum"):
        return [f"{place} has lost {choice!r}" for choice in then if choice not in now]
    if re.search(r"\.alerts\[\d+\]\.score$", place):  # it only orders the queue, which may get better
        return []
    if isinstance(then, list) and len(then) == len(now):
        return [loss for index, item in enumerate(then) for loss in losses(item, now[index], f"{place}[{index}]")]
    return [] if then == now else [f"{place}: {then!r} became {now!r}"]


def test_the_comparison_notices_a_loss():
    then = {"rows": [{"id": "T1", "amount": "5"}], "coverage": "All."}
    assert losses(then, {"rows": [{"id": "T1", "amount": "5", "new": 1}], "coverage": "Reworded."}) == []
    assert len(losses(then, {"rows": [{"amount": 5}], "coverage": None})) == 3


def test_a_stored_conversation_continues(stored, kyc):
    (call,) = kyc("ask", "-c", "Show her profile", "--json").json["tool_calls"]
    assert (call["arguments"], call["evidence"]) == ({"customer_id": "C1"}, 4)


def test_stored_data_reads_the_same_with_the_same_fields(stored, contract, kyc):
    found = []
    for reading in contract["readings"]:
        outcome = kyc(*reading["command"])
        found += losses([reading["code"], reading["json"]], [outcome.code, outcome.json], str(reading["command"]))
    assert found == []


def test_stored_memories_cases_and_verdicts_are_whole(stored, contract, kyc):
    then = [json.loads(line) for line in contract["memory_export"].splitlines()]
    assert {record["label"] for record in then} == {"Memory", "Case", "KycEvidence", "KycReview"}
    assert losses(then, kyc("memory", "export").lines) == []
    (first, *_) = kyc("tool", "recall_memories", {"query": "yacht"}).json["memories"]
    assert first["content"] == "He sold a sailing boat"


def test_a_case_that_was_closed_then_stays_quiet_and_alerts_keep_their_ids(stored, contract, kyc):
    (then,) = (reading["json"] for reading in contract["readings"] if "list_alerts" in reading["command"])
    for _ in range(2):  # the first listing makes the records
        now = kyc("alert", "list", "--json").json
        assert [alert["id"] for alert in now["alerts"]] == [alert["id"] for alert in then["alerts"]]
    assert [alert["status"] for alert in now["alerts"]] == ["in a case", "new"]
    assert "is closed as explained" in kyc("alert", "show", "C3").out


def test_the_stored_audit_log_goes_on_in_one_chain(stored, contract, kyc):
    kyc("tool", "get_schema")
    assert kyc("audit", "verify", "--head", contract["audit_head"]).code == 0
    assert "Is she in a ring?" in kyc("audit", "show", "--last", 1000).out


def test_a_stored_evaluation_run_compares(stored, kyc):
    saved = stored / "evaluation.json"
    assert [totals["questions"] for totals in kyc("eval", "--compare", saved, saved, "--json").json["totals"]] == [1, 1]


def test_files_imported_then_are_recognised_now(stored, contract, kyc, tmp_path):
    """Ids of phones, cards and addresses are digests of their tidied form, which must therefore not drift."""
    for kind in contract["files"].keys() - {"list"}:
        (tmp_path / f"{kind}.csv").write_text(contract["files"][kind], encoding="utf-8")
        assert "= 0 loaded" in kyc("import", kind, tmp_path / f"{kind}.csv").out


def test_an_export_made_then_imports_now(empty, contract, kyc, tmp_path):
    for kind in ("customers", "accounts", "identifiers", "transactions"):
        (tmp_path / f"{kind}.csv").write_text(contract["files"][kind], encoding="utf-8")
        kyc("import", kind, tmp_path / f"{kind}.csv")
    (tmp_path / "export.jsonl").write_text(contract["memory_export"], encoding="utf-8")
    assert "3 memories, 2 cases and 1 verdict" in kyc("memory", "import", tmp_path / "export.jsonl").out


def test_every_command_keeps_its_flags(contract, kyc):
    for command, flags in contract["flags"].items():
        offered = re.findall(r"--?[a-z][a-z-]*", kyc(*command.split(), "--help").out)
        assert set(flags) <= set(offered), command


def test_every_tool_keeps_its_arguments(contract):
    for name, then in contract["tools"].items():
        now = all_tools()[name].json_schema()
        assert losses(then["properties"], now["properties"], name) == []
        assert set(now.get("required", [])) <= set(then.get("required", []))
    assert list(all_tools()["write_cypher"].json_schema()["properties"]) == ["query"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("--version", 0),
        ("-h", 0),
        ("--model builtin --debug tool", 0),
        ("tool --model=builtin --allow-writes", 0),
        ("tool --allow-w", 0),
        ("-c ask /get_schema", 0),
        ("ask /get_customer_and_accounts C1 --continue --json", 0),
        ("import --template rates", 0),
        ("screen --csv --all", 1),
        ("audit show --last 1", 0),
        ("tool find_owners {}", 1),
        ("report CASE_0", 1),
        ("import customers no-such-file.csv", 1),
        ("import customers", 2),
        ("import pets a.csv", 2),
        ("screen --confirm C1 X --clear C1 X --reason r", 2),
        ("generate --customers many", 2),
        ("audit show --last 0", 2),
        ("tool no_such_tool", 2),
        ("ask", 2),
        ("db", 2),
        ("nonsense", 2),
        ("--nonsense", 2),
    ],
)
def test_exit_codes(bank, kyc, line, code):
    outcome = kyc(*line.split())
    assert outcome.code == code and "Traceback" not in outcome.err
    assert code != 2 or outcome.err.count("\n") == 1


def test_a_question_may_begin_with_a_dash(bank, kyc):
    assert kyc("ask", "- Who is C1?", "--json").json["question"] == "- Who is C1?"


@pytest.mark.parametrize(
    ("variable", "written", "field", "value"),
    [
        ("KYC_HOME", "/a/home", "home", Path("/a/home").absolute()),
        ("KYC_CACHE", "/a/cache", "cache", Path("/a/cache").absolute()),
        ("KYC_EMBEDDING_FOLDER", "/a/model", "embedding_folder", Path("/a/model").absolute()),
        ("KYC_USER", "ana", "user", "ana"),
        ("KYC_DEBUG", "1", "debug", True),
        ("KYC_MODEL", "ollama:x", "model", "ollama:x"),
        ("KYC_MODEL_SECONDS", "1.5", "model_seconds", 1.5),
        ("KYC_CONTEXT_TOKENS", "4096", "context_tokens", 4096),
        ("KYC_CYPHER_MODEL", "x", "cypher_model", "x"),
        ("KYC_DB_HEAP", "2g", "db_heap", "2g"),
        ("KYC_DB_PAGE_CACHE", "512m", "db_page_cache", "512m"),
        ("KYC_MAVEN_MIRROR", "http://127.0.0.1:9", "maven_mirror", "http://127.0.0.1:9"),
        ("KYC_MCP_SERVER", "mcp-neo4j-cypher", "mcp_server", "mcp-neo4j-cypher"),
        ("KYC_QUERY_SECONDS", "3", "query_seconds", 3),
        ("KYC_MAX_ROWS", "7", "max_rows", 7),
        ("KYC_MAX_ROWS", "", "max_rows", 1000),
        ("KYC_CURRENCY", "EUR", "currency", "EUR"),
        ("KYC_TIMEZONE", "Europe/Paris", "timezone", "Europe/Paris"),
        ("KYC_ALLOW_WRITES", "1", "allow_writes", False),
        ("NEO4J_URI", "bolt://127.0.0.1:9", "neo4j_uri", "bolt://127.0.0.1:9"),
        ("NEO4J_USERNAME", "reader", "neo4j_username", "reader"),
        ("NEO4J_PASSWORD", "a${HOME}b", "neo4j_password", "a${HOME}b"),
        ("NEO4J_DATABASE", "bank", "neo4j_database", "bank"),
        ("OLLAMA_HOST", "127.0.0.1:9", "ollama_host", "127.0.0.1:9"),
        ("OPENAI_API_KEY", "key", "openai_api_key", "key"),
        ("OPENAI_BASE_URL", "http://127.0.0.1:9", "openai_base_url", "http://127.0.0.1:9"),
    ],
)
@pytest.mark.parametrize("source", ["environment", "file"])
def test_every_setting_is_read(variable, written, field, value, source, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(variable, raising=False)
    if source == "file":
        (tmp_path / ".env").write_text(f"{variable}={written}\nANOTHER_PROGRAMS=1\n")
    else:
        monkeypatch.setenv(variable, written)
    read = getattr(load_settings(), field)
    assert (read.get_secret_value() if hasattr(read, "get_secret_value") else read) == value


def test_the_documented_ways_in():
    assert entry_points(group="console_scripts")["kyc"].load() is main
    assert runpy.run_path(ROOT / "kyc_agent.py")["main"] is main
    for way in (["-m", "kyc"], [ROOT / "kyc_agent.py"]):
        assert subprocess.check_output([sys.executable, *way, "--version"], text=True).startswith("kyc-agent ")
