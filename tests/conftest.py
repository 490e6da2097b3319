"""Two real Neo4j servers for the whole run: one holds the demo graph, the other whatever a test puts there.

With KYC_TEST_SERVERS set to a folder, both stay up there between runs, so that a single test starts at once.
"""

import io
import json
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from kyc.cli.main import run
from kyc.graph import server
from kyc.graph.server import free_port
from kyc.tools import all_tools
from kyc.tools.core.supplies import Caller
from kyc.workspace import Workspace
from kyc.workspace.actor import analyst
from kyc.workspace.settings import load_settings
from tests.stand_ins import StandIn

KEPT = ("KYC_CACHE", "KYC_MAVEN_MIRROR", "KYC_EMBEDDING_FOLDER", "KYC_RANKING_FOLDER", "KYC_TEST_")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of the two test processes, one runs all that need the demo and one all that need the other server."""
    for item in items:
        for shared in ("_demo_server", "_scratch_server"):
            if shared in item.fixturenames:
                item.add_marker(pytest.mark.xdist_group(shared))
                break


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test may see the developer's own workspace, keys, `.env` or Ollama."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("KYC_", "NEO4J_", "OPENAI_", "OLLAMA_")) and not name.startswith(KEPT):
                patch.delenv(name)
        patch.setenv("KYC_HOME", str(tmp_path_factory.mktemp("unused")))
        patch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
        patch.setenv("COLUMNS", "80")
        # A test's server lives too briefly to repay Java's optimising compiler, which would take a core.
        patch.setattr(server, "JAVA_OPTIONS", [*server.JAVA_OPTIONS, "-XX:TieredStopAtLevel=1"])
        # Nor should it plan every statement anew each time that a test replaces the data.
        patch.setattr(server, "CONFIG", server.CONFIG + "dbms.cypher.min_replan_interval=1h\n")
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


def _with_server(home):
    with closing(Workspace(load_settings(home=home))) as workspace:
        try:
            yield workspace
        finally:
            workspace.server.kill()  # nothing in it is worth a checkpoint


def _shared_server(name, tmp_path_factory):
    kept = os.environ.get("KYC_TEST_SERVERS")
    if not kept:
        yield from _with_server(tmp_path_factory.mktemp(name))
        return
    with closing(Workspace(load_settings(home=Path(kept, name)))) as workspace:
        yield workspace


@pytest.fixture(scope="session")
def _demo_server(tmp_path_factory):
    for workspace in _shared_server("demo", tmp_path_factory):
        home = workspace.folder.home
        if not (home / "t").exists():
            assert run(["generate", "--home", str(home), "--truth", str(home / "t")]) == 0
        yield workspace


@pytest.fixture(scope="session")
def _scratch_server(tmp_path_factory):
    yield from _shared_server("scratch", tmp_path_factory)


def _as_own_server(shared, monkeypatch, home):
    """Each test gets a workspace of its own, and reaches the shared server as a user reaches theirs."""
    address = shared.graph.address
    monkeypatch.setenv("KYC_HOME", str(home))
    monkeypatch.setenv("NEO4J_URI", address.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", address.password)
    return closing(Workspace(load_settings()))


@pytest.fixture
def demo(_demo_server, monkeypatch, tmp_path):
    with _as_own_server(_demo_server, monkeypatch, tmp_path / "home") as workspace:
        yield workspace
        workspace.graph.write("MATCH (n:Memory|Case|KycEvidence|KycReview|KycAlert|KycModel) DETACH DELETE n")
        workspace.graph.write("MATCH (s:KycState) REMOVE s.four_eyes")


@pytest.fixture(scope="session")
def truth(_demo_server):
    return json.loads((_demo_server.settings.home / "t").read_text())["plants"]


@pytest.fixture
def empty(_scratch_server, monkeypatch, tmp_path):
    while _scratch_server.graph.write("MATCH (n) WITH n LIMIT 20000 DETACH DELETE n RETURN count(*) AS n")[0]["n"]:
        pass
    with _as_own_server(_scratch_server, monkeypatch, tmp_path / "home") as workspace:
        yield workspace


@pytest.fixture
def bank(empty):
    """A small bank whose every figure a test can know."""
    from tests.banks import load_small_bank

    load_small_bank(empty.graph)
    return empty


@pytest.fixture
def own_home(monkeypatch, tmp_path):
    """A workspace whose local server the test starts itself."""
    monkeypatch.setenv("KYC_HOME", str(tmp_path / "home with späce"))
    yield from _with_server(tmp_path / "home with späce")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def kyc(capsys, monkeypatch):
    """Runs the real command in this process."""

    def command(*arguments, stdin=""):
        capsys.readouterr()
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        code = run([json.dumps(a) if isinstance(a, dict) else str(a) for a in arguments])
        return Outcome(code, *capsys.readouterr())

    return command


@pytest.fixture
def call():
    def run_tool(workspace, name, /, approve=lambda question: False, **arguments):
        actor = analyst(workspace.settings.user, workspace.settings.allow_writes, approve)
        return all_tools()[name].run(workspace, Caller(actor), arguments)

    return run_tool


@pytest.fixture
def stand_in(monkeypatch):
    with StandIn(monkeypatch) as server:
        yield server


@pytest.fixture
def converse(kyc, tmp_path):
    def run(*questions):
        (tmp_path / "questions.txt").write_text("\n".join(questions), encoding="utf-8")
        return kyc("replay", tmp_path / "questions.txt", "--json").lines

    return run
