"""After a load that was cut short, every output says so, until that very file has been loaded."""

import csv
import io

import pytest

from kyc.data.loader import Loader
from kyc.graph.state import read_state, update_state
from kyc.tools import all_tools

PARTIAL = "may/people.csv is incomplete"


def people(folder, month, first):
    path = folder / month / "people.csv"
    path.parent.mkdir(exist_ok=True)
    path.write_text("id,name\n" + "".join(f"P{n},Ann Number{n}\n" for n in range(first, first + 4)))
    return path


@pytest.fixture
def may(bank, kyc, tmp_path, monkeypatch):
    """A file whose load was killed."""
    (tmp_path / "list.csv").write_text("id,schema,name\nX1,Person,Maria Lopez\n")
    assert kyc("import", "list", tmp_path / "list.csv").code == 0
    path = people(tmp_path, "may", 0)

    def dies(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Loader, "send", dies)
        assert kyc("import", "customers", path).code == 130
    return path


def test_every_command_says_so(may, kyc):
    for line in (
        "screen",
        "screen --clear C1 X1 --reason other",
        "case open C1 --reason tip",
        "case list",
        "case show",
        "report",
        "memory export",
        "db status",
        "ask Who is C1?",
        "ask -c Summarise that",
        "ask Who is P2?",
        "ask /case list",
        "ask /map",
    ):
        outcome = kyc(*line.split())
        assert PARTIAL in " ".join((outcome.out + outcome.err).split()), line


def test_every_tool_that_reads_the_graph_says_so(may, bank, kyc):
    without_data = [tool.name for tool in all_tools().values() if tool.needs == "nothing"]
    assert without_data == ["calculate", "compare_names", "read_evidence"]  # two repeat their sources' warnings
    assert PARTIAL in kyc("tool", "get_schema").json["warnings"][-1]
    assert PARTIAL in kyc("tool", "get_customer_and_accounts", {"customer_id": "P1"}).json["error"]


def test_every_file_says_so_itself(may, bank, kyc):
    assert PARTIAL in kyc("screen", "--json").json["warnings"][-1]
    assert PARTIAL in kyc("case", "list", "--json").json["warnings"][-1]
    *_, last = csv.DictReader(io.StringIO(kyc("screen", "--csv").out))
    assert last["status"] == "warning" and PARTIAL in last["subject_name"]
    kyc(stdin="/case open C1 a tip\n/find_customer_rings\n/graph\n/report\n")
    written = list((bank.settings.home / "reports").iterdir())
    assert len(written) == 4 and all(PARTIAL in path.read_text(encoding="utf-8") for path in written)


def test_only_the_same_file_finishes_the_load(may, bank, kyc, tmp_path):
    assert PARTIAL in kyc("import", "customers", people(tmp_path, "june", 10)).err
    content = may.read_bytes()
    assert PARTIAL in kyc("import", "customers", people(tmp_path, "may", 20)).err  # the same path, used again
    (tmp_path / "moved.csv").write_bytes(content)
    assert "partial" not in kyc("import", "customers", tmp_path / "moved.csv").err
    assert read_state(bank.graph).unfinished == []


def test_a_mended_file_can_take_its_place(may, bank, kyc, tmp_path):
    mended = people(tmp_path, "mended", 1)
    wrong = kyc("import", "customers", mended, "--in-place-of", "people.csv")
    assert wrong.code == 2 and "may/people.csv" in wrong.err
    assert kyc("import", "customers", mended, "--in-place-of", "may/people.csv").code == 0
    assert read_state(bank.graph).unfinished == []


def test_a_load_that_the_first_release_left_is_finished_by_name(bank, kyc, tmp_path):
    update_state(bank.graph, unfinished=["people.csv"])
    assert kyc("import", "customers", people(tmp_path, "may", 0)).code == 0
    assert read_state(bank.graph).unfinished == []
