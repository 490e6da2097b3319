import csv
import io
import json
import random

import pytest

from kyc.data.lists.births import birth_range
from kyc.data.lists.importer import read_lists
from kyc.errors import Refused
from tests.banks import load

N = "-0- "


def sdn(number, name, type=N, remarks=N):
    return f'{number},"{name}",{type},"SDGT] [IRGC",{N},{N},{N},{N},{N},{N},{N},"{remarks}"\r\n'


# Invented entries, in the publishers' layouts.
FILES = {
    "sdn.csv": sdn(1, "70315 CORP.")
    + sdn(2, "NORA LLC")
    + sdn(3, "HARRUSH, Peter", "individual", "DOB 04 Mar 1961; nationality Cuba; Passport AB12345; a.k.a. 'Tall Pe")
    + sdn(4, "LI, Bo", "individual", "DOB circa 1951.")
    + sdn(5, "LOPEZ VEGA, Maria", "individual")
    + "\x1a",
    "alt.csv": f'3,1,"aka","KOVALENKO, Dmitri",{N}\r\n\x1a',
    "sdn_comments.csv": '3,"tro\'."\r\n',
    "un.xml": """<CONSOLIDATED_LIST dateGenerated="2026-02-27T00:00:00Z"><INDIVIDUALS><INDIVIDUAL>
        <FIRST_NAME>YUSUF</FIRST_NAME><SECOND_NAME>KARIM</SECOND_NAME><THIRD_NAME>MANSUR</THIRD_NAME>
        <NAME_ORIGINAL_SCRIPT>يوسف كريم منصور</NAME_ORIGINAL_SCRIPT><REFERENCE_NUMBER>XXi.1</REFERENCE_NUMBER>
        <INDIVIDUAL_ALIAS><QUALITY>Good</QUALITY><ALIAS_NAME>Youssef Mansour</ALIAS_NAME></INDIVIDUAL_ALIAS>
        <INDIVIDUAL_DATE_OF_BIRTH><FROM_YEAR>1970</FROM_YEAR><TO_YEAR>1972</TO_YEAR></INDIVIDUAL_DATE_OF_BIRTH>
        </INDIVIDUAL></INDIVIDUALS></CONSOLIDATED_LIST>""",
    "eu.xml": """<export xmlns="urn:x" generationDate="2020-04-15T10:00"><sanctionEntity logicalId="9">
        <regulation programme="XYZ"/><subjectType code="enterprise"/><nameAlias wholeName="Zorvat Shipping"/>
        </sanctionEntity></export>""",
    "uk.csv": "Last Updated,27/04/2020\nName 6,Name 1,Name 2,Name 3,Name 4,Name 5,DOB,Nationality,Country,Group Type,"
    "Alias Type,Regime,Listed On,Group ID\nQUELL,Vanya,,,,,00/00/1936,,,Individual,AKA,X,24/03/2007,7\n"
    "QUELL,Ivan,,,,,00/00/1936,,,Individual,Primary name,X,24/03/2007,7\n",
    "targets.csv": (
        "id,schema,name,aliases,birth_date,countries,last_seen\nNK-1,Vessel,SEA WREN,Wren One;Old Wren,,mh,2026-01-02\n"
    ),
    "entities.json": json.dumps(
        {"id": "NK-2", "schema": "Person", "caption": "Olga Tarn", "properties": {"weakAlias": ["Tarny"]}}
    ),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lists").mkdir()
    for name, content in FILES.items():
        (tmp_path / "lists" / name).write_bytes(content.encode())
    return tmp_path / "lists"


def test_each_publishers_layout(folder):
    lists = {about.name: (about, entries) for about, entries in read_lists([folder])}
    assert {name: entries[-1].name for name, (_, entries) in lists.items()} == {
        "OFAC SDN": "LOPEZ VEGA, Maria",
        "UN Security Council": "YUSUF KARIM MANSUR",
        "EU": "Zorvat Shipping",
        "UK OFSI": "Ivan QUELL",
        "OpenSanctions targets.csv": "SEA WREN",
        "OpenSanctions entities.json": "Olga Tarn",
    }
    peter = lists["OFAC SDN"][1][2]
    assert (peter.programmes, peter.countries, peter.identifiers) == (["SDGT", "IRGC"], ["Cuba"], ["AB12345"])
    assert (lists["UK OFSI"][0].date, lists["UK OFSI"][1][0].births) == ("2020-04-27", [("1936-01-01", "1936-12-31")])
    assert (
        birth_range("1951 to 1953") == [("1951-01-01", "1953-12-31")] and birth_range("Feb 1960")[0][1] == "1960-02-29"
    )


def test_what_has_gone_wrong_in_other_screeners(empty, kyc, call, folder):
    assert "Not screened" in kyc("tool", "screen_name", {"name": "Li Bo"}).json["error"]
    assert kyc("import", "list", folder).code == 0

    def hits(name, **more):
        return call(empty, "screen_name", name=name, **more).hits

    assert hits("Harbourtech Corp") == hits("70316 Corp") == hits("Peter Rush") == []
    assert hits("Nora Whitfield", kind="person") == hits("Nora Whitfield") == hits("Nora", kind="person") == []
    assert hits("Anna Berg", birth_date="1961-03-04") == []
    assert [hit.score for hit in hits("Dmitri Kovalenko", country="Atlantis", birth_date="1999")] == [1]
    assert [(hit.name, hit.weak_alias) for hit in hits("Tall Petro")] == [("HARRUSH, Peter", True)]
    assert [(hit.id, hit.speaks_against) for hit in hits("Li Bo")] == [("OFAC-4", [])]
    assert [hit.speaks_against for hit in hits("Maria Lopez Vega", birth_date="1980")] == [[]]
    (best,) = hits("Youssef Mansour", birth_date="1971-05-05")
    assert (best.matched_name, best.score, best.list_date) == ("Youssef Mansour", 1, "2026-02-27") and best.speaks_for
    assert (
        len(hits("Peter Harrush", country="CU", birth_date="1961-03-04", identifiers=["ab 12345"])[0].speaks_for) == 3
    )


@pytest.mark.parametrize(
    ("a", "b", "kind", "match"),
    [
        ("Ortega, Lucía", "LUCIA ORTEGA", "person", True),
        ("L. Ortega", "Lucia Ortega", "person", True),
        ("Lucia O.", "Lucia Ortega", "person", False),
        ("Yevgeny Tchaikov", "Евгений Чайков", "person", True),
        ("Abdulrahman al-Masri", "Abdul Rahman Masri", "person", True),
        ("Karim Mansur", "كريم منصور", "person", True),
        ("Anna Keller", "Petra Keller", "person", False),
        ("Zorvat Shipping L.L.C.", "OOO Zorvat Shiping", "company", True),
        ("Zorvat Shipping Ltd", "Zorvat Mining Ltd", "company", False),
        ("M/V Sea Wren 2", "Sea Wren 3", "vessel", False),
    ],
)
def test_comparing_names_needs_no_database(kyc, a, b, kind, match):
    there, back = (kyc("tool", "compare_names", {"a": x, "b": y, "kind": kind}).json for x, y in ((a, b), (b, a)))
    assert (there["match"], there["score"]) == (match, back["score"]) and there["explanation"]


@pytest.mark.parametrize("name", FILES)
def test_damaged_files_load_or_get_one_line(folder, name):
    chance, original = random.Random(name), FILES[name].encode()
    outcomes = set()
    for _ in range(150):
        start = chance.randrange(len(original))
        junk = chance.choice((b"", b'"', b",", b"\xff", b"<", b"\n", b"null", b"{}", b"[[", b"\x00", b"99"))
        (folder / name).write_bytes(original[:start] + junk + original[start + chance.choice((0, 1, 5, 9999)) :])
        try:
            outcomes.add(all(entry.name for _, entries in read_lists([folder / name]) for entry in entries))
        except Refused as error:
            outcomes.add("\n" not in str(error))
    assert outcomes == {True}


def test_xml_entities_are_never_expanded(tmp_path):
    (tmp_path / "un.xml").write_text('<!DOCTYPE x [<!ENTITY a "YUSUF">]>' + FILES["un.xml"].replace("YUSUF", "&a;"))
    with pytest.raises(Refused, match="entities"):
        read_lists([tmp_path / "un.xml"])


def test_a_newer_list_replaces_the_last_whole_or_not_at_all(empty, kyc, call, folder):
    path = folder / "un.xml"
    kyc("import", "list", path)
    for content in (FILES["un.xml"][:-30], FILES["un.xml"].replace("2026", "2025")):
        path.write_text(content.replace("YUSUF", "OTTO"), encoding="utf-8")
        assert kyc("import", "list", path).code == 1 and call(empty, "screen_name", name="Yusuf Karim Mansur").hits
    path.write_text(FILES["un.xml"].replace("02-27", "03-01").replace("XXi.1", "XXi.2"), encoding="utf-8")
    assert "in place of 1 entry" in kyc("import", "list", path).out
    assert [hit.id for hit in call(empty, "screen_name", name="Yusuf Karim Mansur").hits] == ["UN-XXi.2"]


def test_a_cleared_hit_stays_quiet_until_a_record_changes(bank, kyc, call, folder):
    def open_hits():
        alerted = [id for alert in call(bank, "list_alerts").alerts for id in alert.hit_ids]
        assert [hit.id for hit in call(bank, "work_up", entity_id="C1").screening.hits] == alerted
        assert [hit["id"] for hit in kyc("screen", "--json").json["hits"]] == alerted
        return alerted

    assert "Not screened" in str(call(bank, "work_up", entity_id="C1").not_checked)
    kyc("import", "list", folder / "sdn.csv")
    assert open_hits() == ["OFAC-5"] and kyc("screen", "--clear", "C1", "OFAC-5").code == 2
    assert "Cleared" in kyc(stdin="/hit clear C1 OFAC-5 another person\n").out
    kyc("import", "list", folder / "sdn.csv")
    assert open_hits() == []
    load(bank.graph, customers=[{"id": "C1", "country": "CU"}])
    assert open_hits() == ["OFAC-5"]
    kyc("screen", "--clear", "C1", "OFAC-5", "--reason", "still another")
    (folder / "alt.csv").write_text(f'5,1,"aka","LOPEZ, Mary",{N}\n')
    kyc("import", "list", folder)
    assert open_hits() == ["OFAC-5"]


def test_a_file_of_names_to_csv(empty, kyc, folder, tmp_path):
    kyc("import", "list", folder)
    (tmp_path / "names.csv").write_text("Full Name;DOB\n=Bo Li;1950\nNobody Here;\n")
    (row,) = csv.DictReader(io.StringIO(kyc("screen", tmp_path / "names.csv", "--format", "csv").out))
    assert (row["subject_name"], row["id"]) == ("'=Bo Li", "OFAC-4") and "fits" in row["speaks_for"]


def test_the_demo_list_has_true_hits_and_namesakes(demo, kyc, truth):
    result = kyc("screen", "--json").json
    assert "invented" in result["warnings"][0]
    for plant in (plant for plant in truth if plant["kind"] == "sanctions_hit"):
        own = [hit for hit in result["hits"] if [hit["subject_id"]] == plant["customer_ids"]]
        assert own and any("birth date fits" in str(hit["speaks_for"]) for hit in own) != plant["innocent"]


def test_what_was_not_screened_is_never_clear(empty, kyc, call, folder):
    kyc("import", "list", folder)
    load(
        empty.graph, customers=[{"id": "C1", "name": "Zorvat Shipping", "kind": "person"}, {"id": "C2", "name": "???"}]
    )
    (hit,) = call(empty, "screen_name", name="c1").hits
    assert hit.speaks_against == ["the entry is for a company"]
    assert all("Not screened" in kyc("tool", "screen_name", {"name": id}).json["error"] for id in ("C2", "C999"))
    assert kyc("screen", "--json").json["warnings"][-1] == "Not screened, for want of a name: 1 party."
    assert call(empty, "screen_name", name="Zorvat Shipping, Havana Branch").hits


def test_one_list_never_takes_the_place_of_another_unasked(empty, kyc, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        rows = "".join(f"{name}{number},Vessel,Wren {number}\n" for number in range(20))
        (tmp_path / name / "targets.csv").write_text(f"id,schema,name\n{rows}")
    assert "--list-name" in kyc("import", "list", tmp_path / "a", tmp_path / "b").err
    assert kyc("import", "list", tmp_path / "a").code == 0
    assert "lacks 20 of the 20" in kyc("import", "list", tmp_path / "b").err
    assert "in place of 20" in kyc("import", "list", tmp_path / "b", "--update").out


def test_a_name_that_is_only_the_id_is_not_screened(empty, kyc, call, folder):
    kyc("import", "list", folder / "sdn.csv")
    ids = ("CUST_00001", "k-77", "Li Bo")
    load(empty.graph, customers=[{"id": id, "name": id} for id in ids])
    for id in ids[:2]:
        with pytest.raises(Refused, match="Not screened"):
            call(empty, "screen_name", name=id)
    batch = kyc("screen", "--json").json
    assert (batch["screened"], batch["warnings"]) == (1, ["Not screened, for want of a name: 2 parties."])
    assert [hit["subject_id"] for hit in batch["hits"]] == ["Li Bo"]


def test_strangers_with_one_id_keep_their_own_hits_and_verdicts(empty, kyc, call, folder):
    kyc("import", "list", folder / "sdn.csv")
    load(empty.graph, customers=[{"id": "17", "name": "Li Bo"}, {"id": "18", "name": "Ana Roy"}])
    empty.graph.write("""
        CREATE (firm:Company {id: 'F', name: 'Wren Ltd'}), (:Owner {id: '18', name: 'Li Bo', sanctioned: true}),
          (:Owner {id: '17', name: 'Li Bo'})-[:HAS_STAKE_IN {share: 60}]->(firm)
    """)
    with pytest.raises(Refused, match="Which do you mean"):
        call(empty, "screen_name", name="18")
    innocent = call(empty, "work_up", entity_id="18").screening
    assert (innocent.hits, innocent.warnings) == ([], [])

    assert kyc("screen", "--confirm", "17", "OFAC-4", "--reason", "same passport").code == 1
    assert kyc("screen", "--confirm", "Customer:17", "OFAC-4", "--reason", "same passport").code == 0
    statuses = [call(empty, "screen_name", name=key).hits[0].status for key in ("Customer:17", "Owner:17")]
    assert statuses == ["confirmed", "open"] and not call(empty, "find_owners", company_id="F").blocked
