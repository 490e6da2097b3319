from tests.stand_ins import Calls


def test_a_plain_set_up_is_healthy(bank, kyc):
    outcome = kyc("doctor")
    assert outcome.code == 0 and "ok    APOC" in outcome.out and "ok    MCP" in outcome.out
    assert "ollama serve" in outcome.out and "ollama pull ed-neo4j/" in outcome.out


def test_the_chat_model_is_probed_with_a_real_call(bank, kyc, stand_in):
    for prepare in (stand_in.as_openai, stand_in.as_large_ollama):
        prepare(Calls("count_customers"), "There are many.")
        assert "makes tool calls" in kyc("doctor").out
        failing = kyc("doctor")
        assert failing.code == 1 and "FAIL  Chat model" in failing.out and "--model builtin" in failing.out


def test_a_database_failure_comes_with_its_fix(bank, kyc, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    outcome = kyc("doctor")
    assert outcome.code == 1 and "FAIL  Database" in outcome.out and "NEO4J_DATABASE" in outcome.out
