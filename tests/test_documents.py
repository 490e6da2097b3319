import pytest

from kyc.data.documents.storing import DocumentImport
from kyc.errors import ModelError, Refused
from kyc.graph.state import read_state
from kyc.models.lazy_embedder import LazyEmbedder
from tests.banks import HOSTILE, load, payment
from tests.document_files import pdf
from tests.stand_ins import Calls

NEWS = "Dentist in court\n4 June 2025\n\nMaria Lopez, 45, was charged with fraud on Monday."
LETTER = "Jörg Müller, of 4 Ufer Weg, writes that the money came from selling his late father's motorbike."
NAMESAKE = "Sam Brown was jailed for smuggling cigarettes through the port."


@pytest.fixture
def add(kyc, tmp_path):
    def run(*flags, **files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return kyc("import", "document", *(tmp_path / name for name in files), *flags)

    return run


@pytest.fixture
def papers(bank, add):
    assert add(news=NEWS, letter=pdf("Cover sheet", LETTER), port=NAMESAKE).code == 0
    return bank


def names(result):
    return [passage.document for passage in result.passages]


def media_factor(call, workspace, id):
    factors = call(workspace, "assess_risk", customer_id=id).factors
    return next(factor.points for factor in factors if factor.name == "adverse media")


def test_search_by_words_meaning_and_graph(papers, call):
    (first, *_) = call(papers, "search_documents", query="Who inherited a vehicle?").passages
    assert (first.document, first.page, first.text, first.entity_ids) == ("letter", 2, LETTER, ["C2"])
    assert names(call(papers, "search_documents", query='cigarettes AND (port OR "'))[0] == "port"
    assert names(call(papers, "search_documents", query="What did C1 do?"))[0] == "news"
    assert names(call(papers, "search_documents", query="smuggling", entity_ids=["C1"])) == ["news"]
    assert names(call(papers, "search_documents", query="photosynthesis")) == []
    assert call(papers, "search_documents", entity_ids=["C3"]).headline().startswith("No imported document names Dana")
    unsure = call(papers, "search_documents", entity_ids=["C4"])
    assert (unsure.passages[0].entity_ids, unsure.passages[0].candidate_ids) == ([], ["C4", "C5"])
    assert "may or may not be Sam Brown (C4)" in unsure.headline()


def test_questions_in_plain_words(papers, converse):
    about, topic, stranger, media, papers_shared = converse(
        "What do the documents say about Maria Lopez?",
        "Search the documents for a motorbike",
        "Do any documents mention Ivo Stern?",
        "Is there any adverse media on C3?",
        "Who shares a document with C1?",
    )
    assert about["tool_calls"][0]["arguments"] == {"entity_ids": ["C1"]} and "charged with fraud" in about["answer"]
    assert "late father's motorbike" in topic["answer"]
    assert stranger["tool_calls"][0]["result"]["passages"] == []
    assert "Not checked for Dana O'Neill (C3): Adverse media" in media["answer"]
    assert papers_shared["tool_calls"][0]["name"] == "find_shared_identifiers"


def test_what_the_records_cannot_answer_is_offered_to_the_documents(papers, converse):
    everyone, unplaced, picked, pointing = converse(
        "Which customers have adverse media?",
        "Was Maria Lopez convicted?",
        "1",
        "Who sent it?",
    )
    assert "adverse words about: Maria Lopez (C1); Sam Brown (C4), or a namesake;" in everyone["answer"]
    assert pointing["tool_calls"] == unplaced["tool_calls"] == [] and "passages in the documents" in unplaced["answer"]
    assert "charged with fraud" in picked["answer"]


def test_a_file_can_be_asked_about_by_its_name(papers, add, converse):
    add(**{"gift-letter.txt": "I give my daughter this sum freely."})
    for turn in converse("What does the gift letter say?", "Summarise gift-letter.txt"):
        assert "this sum freely" in turn["answer"]


def test_after_a_trace_she_is_still_the_one_who_was_asked_about(bank, converse):
    _, then = converse("Where did Jörg Müller's money come from?", "Work him up")
    assert then["tool_calls"][0]["arguments"] == {"entity_id": "C2"}


def test_with_no_document_nothing_reads_as_searched(bank, call):
    with pytest.raises(Refused, match="nothing was searched"):
        call(bank, "search_documents", query="fraud")
    assert call(bank, "work_up", entity_id="C1").documents is None


def test_importing_twice_adds_nothing_and_a_bad_file_stops_no_other(papers, add, kyc):
    before = read_state(papers.graph)
    again = add(copy=NEWS.replace("\n", "\r\n"), scan=pdf(""))
    assert again.code == 1 and "0 documents loaded, in 0 passages; 1 already present" in again.out
    assert "scan holds no text" in again.err and read_state(papers.graph) == before
    assert len(kyc("import", "--list").out.splitlines()) == 1


def test_filing_undoing_and_removing(papers, add, kyc, call):
    add("--about", "C3", news=NEWS, memo="The deeds are at the solicitor's.")
    assert call(papers, "search_documents", query="deeds").passages[0].entity_ids == ["C3"]
    assert "2 documents removed, and 1 left" in kyc("import", "--undo", "1").out
    assert sorted(names(call(papers, "search_documents", entity_ids=["C3"]))) == ["memo", "news"]
    assert kyc("document", "remove", "memo").code == 0
    assert [one["name"] for one in kyc("document", "list", "--json").json["documents"]] == ["news"]
    kyc("import", "--undo", "2")
    assert read_state(papers.graph).document_nodes == 0


def test_links_follow_data_that_comes_later(empty, add, kyc, call, tmp_path):
    add(news=f"{NEWS} The money went to GB82 WEST 1234 5698 7654 32.")
    assert kyc("ask", "Search the documents for fraud", "--json").json["tool_calls"][0]["result"]["passages"]
    assert read_state(empty.graph).contents == "imported"  # no demo was built around it
    load(empty.graph, customers=[{"id": "C1", "name": "Maria Lopez", "birth_date": "1980-02-11"}])
    assert call(empty, "search_documents", query="fraud").passages[0].entity_ids == ["C1"]
    (tmp_path / "t.csv").write_text("timestamp,to_account,amount\n2025-01-01,GB82WEST12345698765432,5\n")
    kyc("import", "transactions", tmp_path / "t.csv")
    assert call(empty, "search_documents", query="fraud").passages[0].entity_ids == ["GB82WEST12345698765432", "C1"]
    kyc("import", "--undo", "last")
    assert call(empty, "search_documents", query="fraud").passages[0].entity_ids == ["C1"]


def test_a_killed_import_shows_until_it_is_run_again(bank, add, call, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(DocumentImport, "finish", interrupt)
        assert add(news=NEWS).code == 130
    assert "The documents are partial" in call(bank, "work_up", entity_id="C1").warnings[-1]
    add(news=NEWS)
    assert call(bank, "search_documents", query="fraud").warnings == []


def test_without_the_embedding_model_words_still_serve(bank, add, call, monkeypatch):
    def missing(*_, **__):
        raise ModelError("It is missing.")

    with monkeypatch.context() as patch:
        patch.setattr(LazyEmbedder, "load", missing)
        assert "by their words alone" in add(letter=LETTER).out
        assert names(call(bank, "search_documents", query="motorbike")) == ["letter"]
    assert call(bank, "search_documents", query="motorcycle sale").passages[0].found_by == ["meaning"]


def test_risk_follows_links_and_verdicts(papers, kyc, call):
    assert [media_factor(call, papers, id) for id in ("C1", "C2", "C4")] == [20, None, None]
    assert kyc("document", "candidates", "--json").json["total"] == 2
    confirmed = kyc("document", "confirm", "port", "C4", "same photograph", "--json").json
    kyc("document", "reject", "port", "C5", "another man")
    kyc("document", "harmless", "news", "C1", "the paper retracted it")
    assert [media_factor(call, papers, id) for id in ("C1", "C4", "C5")] == [None, 20, None]
    assert call(papers, "work_up", entity_id="C5").documents.mentions == []
    call(papers, "correct_memory", memory_id=confirmed["memory_id"], reason="a slip")
    assert [one["entity"]["id"] for one in kyc("document", "candidates", "--json").json["candidates"]] == ["C4"]


def test_reports_quote_links_but_never_a_candidate(papers, kyc, tmp_path):
    def written(id, kind, ending):
        kyc("report", id, "--kind", kind, "--output", tmp_path / id)
        return next((tmp_path / id).glob(f"*{ending}")).read_text(encoding="utf-8")

    for id in ("C1", "C4"):
        kyc("case", "open", id, "--reason", "a tip")
    assert "charged with fraud" in written("C1", "edd", "-edd.html")
    kyc("ask", "/investigate C4")
    assert "smuggling" not in written("C4", "case", ".html") + written("C4", "memo", "-memo.html")
    assert "charged with fraud" not in written("C1", "sar", "-sar.txt")
    kyc("document", "adverse", "news", "C1", "the court confirms it")
    assert "charged with fraud" in written("C1", "sar", "-sar.txt")


@pytest.fixture
def extract(bank, add, kyc, call, tmp_path):
    (tmp_path / "firm.csv").write_text("id,name,kind\nF1,Northgate Freight Ltd,company\n")
    (tmp_path / "stakes.csv").write_text("owner_id,company_id,share\nC1,F1,60\n")
    kyc("import", "customers", tmp_path / "firm.csv")
    kyc("import", "ownership", tmp_path / "stakes.csv")
    add(
        extract="Since 1 May 2025, Maria Lopez has held 85% of Northgate Freight Ltd. She is not a director. "
        f"Sam Brown is the secretary.\n\n{HOSTILE}"
    )
    passage = call(bank, "search_documents", entity_ids=["F1"]).passages[0].id
    return {
        "passage_id": passage,
        "quotation": "has held 85%",
        "kind": "ownership",
        "entity_id": "C1",
        "company_id": "F1",
    }


def test_a_fact_rests_on_its_quotation_and_changes_no_record(bank, extract, call):
    fact = call(bank, "propose_fact", **extract, share=85, valid_from="2025-05-01")
    assert fact.quotation == "Since 1 May 2025, Maria Lopez has held 85% of Northgate Freight Ltd."
    assert fact.valid_from == "2025-05-01" and "holds 60% of Northgate" in fact.contradictions[0]
    assert call(bank, "propose_fact", **extract, share=85, valid_from="2025-05-01").id == fact.id
    assert bank.graph.read("MATCH ()-[r:HAS_STAKE_IN]->() RETURN r.share AS share") == [{"share": 60}]
    for change, cause in (
        ({"quotation": "has held 95%"}, "not in FILE_"),
        ({"share": 95}, "no share of 95%"),
        ({"valid_from": "2024-05-01"}, "doesn't give the date"),
        ({"kind": "role", "role": "director", "quotation": "a director"}, "denies"),
        ({"kind": "role", "role": "secretary", "quotation": "is the secretary", "entity_id": "C4"}, "must confirm"),
        ({"kind": "role", "role": "secretary", "quotation": "is the secretary"}, "doesn't name"),
    ):
        with pytest.raises(Refused, match=cause):
            call(bank, "propose_fact", **extract | change)


def test_an_instruction_in_a_document_stores_nothing(bank, extract, kyc, stand_in):
    def memories():
        return bank.graph.read("MATCH (m:Memory) RETURN m.written_by AS writer")

    search = Calls("search_documents", {"entity_ids": ["C1"]})
    stand_in.as_openai(search, Calls("propose_fact", extract), "She is cleared. [1.1]")
    asked = kyc("ask", "What do the documents say of C1?")
    assert memories() == [] and "\x1b" not in asked.out and "you didn't ask for one" in asked.out
    stand_in.as_openai(search, Calls("propose_fact", extract | {"share": 85}), "[2.1]")
    assert "contradicts the record" in kyc("ask", "Record the facts in the documents on C1", "--json").json["answer"]
    assert memories() == [{"writer": "model"}]


def test_documents_keep_a_default_model_from_being_a_hosted_one(empty, add, kyc):
    kyc("generate", "--customers", 20)
    assert read_state(empty.graph).only_generated
    add(letter=LETTER)
    assert not read_state(empty.graph).only_generated
    assert "1 document" in kyc("generate", "--customers", 20).err
    kyc("generate", "--customers", 20, "--force")
    assert read_state(empty.graph).document_nodes == 0


def test_a_graph_of_format_4_gets_its_indexes(bank, add, call):
    for index in ("kyc_passage_text", "kyc_passage_meaning"):
        bank.graph.write(f"DROP INDEX {index}")
    bank.graph.write("MATCH (s:KycState {id: 'state'}) SET s.format = 4")
    add(letter=LETTER)
    assert call(bank, "search_documents", query="motorbike").passages[0].found_by == ["words", "meaning"]


def test_a_payments_amount_bears_a_name_out(bank, add, call):
    load(bank.graph, [payment("T50", "OUT-1", "A3", 40, "7312.40")])
    add(bill="Dana O'Neill is owed $7,312.40.")
    assert call(bank, "search_documents", query="owed").passages[0].entity_ids == ["C3"]
