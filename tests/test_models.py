import json
import re
import socket
from contextlib import closing

import pytest

from kyc.agent.choice import choose_model
from kyc.agent.conversation import Conversation
from kyc.agent.history import recent_items, size
from kyc.agent.loop import FIXED_TOKENS
from kyc.agent.providers.openai import uses_responses
from kyc.models.ollama import request_tokens
from kyc.workspace import Workspace
from kyc.workspace.settings import load_settings
from tests.stand_ins import Calls, Cut, Fails

LOOK_UP = Calls("get_customer_and_accounts", {"customer_id": "C1"})
TRUE = "Maria Lopez has 2 accounts."
SHOWN = "Maria Lopez (C1, watchlisted, PEP) has 2 accounts and 5 transactions. [1.1]"
WRITER = "ed-neo4j/t2c-gemma3-4b-it-q8_0-35k:latest"


def ask(kyc, question="Who is C1?", *flags):
    outcome = kyc("ask", question, "--json", *flags)
    return outcome.code, outcome.json["answer"], [call["name"] for call in outcome.json["tool_calls"]]


def test_chat_completions_keeps_results_across_turns_in_a_form_that_look_alikes_take(bank, kyc, stand_in):
    stand_in.as_openai(LOOK_UP, TRUE, "[1.1]")
    assert ask(kyc) == (0, SHOWN, ["get_customer_and_accounts"])
    assert ask(kyc, "How many accounts has she?", "-c")[1].startswith(SHOWN)
    messages = stand_in.requests[-1]["messages"]
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "tool", "assistant", "user"]
    assert json.loads(messages[3]["content"])["statements"]["1.1"] in SHOWN
    assert re.fullmatch("[A-Za-z0-9]{9}", messages[3]["tool_call_id"])
    assert not any("store" in request for request in stand_in.requests)
    assert "CUST_0" not in json.dumps(stand_in.requests[0])  # a model would take an example's id for a real one


def test_the_responses_api_stores_nothing(bank, kyc, stand_in, monkeypatch):
    stand_in.as_openai(LOOK_UP, Cut("Maria"), TRUE)
    monkeypatch.setenv("OPENAI_API", "responses")
    assert ask(kyc)[1] == SHOWN
    assert [request["store"] for request in stand_in.requests] == [False] * 3
    assert stand_in.requests[1]["input"][-1]["type"] == "function_call_output"


@pytest.mark.parametrize(
    ("address", "responses"),
    [
        (None, True),
        ("https://eu.api.openai.com/v1", True),
        ("https://bank.openai.azure.com/openai/v1/", True),
        ("https://api.openai.com.example/v1", False),
        ("http://127.0.0.1:8000/v1", False),
    ],
)
def test_openais_own_addresses_get_the_responses_api(address, responses):
    assert uses_responses(load_settings().model_copy(update={"openai_base_url": address})) == responses


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_filtered_reply_says_so_and_keeps_the_results(bank, kyc, stand_in, monkeypatch, api):
    monkeypatch.setenv("OPENAI_API", api)
    stand_in.as_openai(LOOK_UP, Cut("Maria is", "content_filter"))
    _, answer, tools = ask(kyc)
    assert "has 2 accounts" in answer and "content filter" in answer and tools == [LOOK_UP.name]


@pytest.mark.parametrize(
    "fault",
    [
        Fails(400, body=[{"error": {"message": "Unknown name"}}]),
        Fails(422, body={"detail": [{"msg": "Unknown name"}]}),
        Fails(400, body={"object": "error", "message": "Unknown name"}),
        Fails(200, body={"error": {"message": "Unknown name"}}),
    ],
)
def test_the_servers_own_words_reach_the_analyst(bank, kyc, stand_in, fault):
    stand_in.as_openai(LOOK_UP, fault)
    code, answer, _ = ask(kyc)
    assert code == 1 and "has 2 accounts" in answer and ": Unknown name." in answer


@pytest.mark.parametrize("kind", ["as_openai", "as_large_ollama"])
def test_reasoning_is_neither_an_answer_nor_a_call(bank, kyc, stand_in, kind):
    musing = 'She paid $12,480.50. Or find_customer_rings({"customer_id": "C1"})'
    getattr(stand_in, kind)(LOOK_UP, f"<think>{musing}", f"{musing}</think>[1.1]")
    assert ask(kyc) == (0, SHOWN, [LOOK_UP.name])


@pytest.mark.parametrize(
    "slip",
    [
        '<tool_call>{"name": "get_customer_and_accounts", "arguments": {"customer_id": "C1"}}</tool_call> She has $5.',
        '```json\n{"tool": "get_customer_and_accounts", "parameters": {"customer_id": "C1"}}\n```',
        'get_customer_and_accounts(customer_id="C1")',
    ],
)
def test_a_call_written_as_text_is_made(bank, kyc, stand_in, slip):
    stand_in.as_openai(slip, TRUE)
    assert ask(kyc) == (0, SHOWN, ["get_customer_and_accounts"])


@pytest.mark.parametrize(
    "slip",
    [
        Calls("look_up_person", {"id": "C1"}),
        Calls("get_customer_and_accounts", {"who": "C1"}),
        Calls("get_customer_and_accounts", "{not json"),
        "",
        Cut("Maria Lopez is"),
        "I will now use get_customer_and_accounts to find out.",
    ],
)
def test_a_slip_is_recovered(bank, kyc, stand_in, slip):
    stand_in.as_openai(slip, LOOK_UP, LOOK_UP, TRUE)
    assert ask(kyc) == (0, SHOWN, ["get_customer_and_accounts"])


@pytest.mark.parametrize(
    ("script", "line"),
    [
        (["", " "], "was empty"),
        ([Cut("Maria"), Cut("Maria")], "was cut off"),
        ([LOOK_UP] * 9, "kept repeating"),
        ([Calls("invented")] * 20, "didn't reach an answer"),
    ],
)
def test_a_model_that_keeps_slipping_ends_in_the_results_and_a_line(bank, kyc, stand_in, script, line):
    stand_in.as_openai(LOOK_UP, *script)
    code, answer, tools = ask(kyc)
    assert (code, tools) == (0, ["get_customer_and_accounts"]) and line in answer and "has 2 accounts" in answer


@pytest.mark.parametrize("kind", ["as_openai", "as_large_ollama"])
@pytest.mark.parametrize(
    ("fault", "line"),
    [
        (Fails(401), "401"),
        (Fails(429), "429"),
        (Fails(500), "500"),
        (Fails(), "hung up"),
        (Fails(cut=True), "hung up"),
        (Fails(wait=1), "no answer"),
    ],
)
def test_a_failing_model_costs_one_turn(bank, kyc, stand_in, monkeypatch, kind, fault, line):
    monkeypatch.setenv("KYC_MODEL_SECONDS", "0.5" if fault.wait else "30")
    getattr(stand_in, kind)(*[fault] * 3)
    code, answer, _ = ask(kyc)
    assert code == 1 and line in answer.splitlines()[-1] and "broke" not in answer
    monkeypatch.setenv("KYC_MODEL_SECONDS", "30")
    stand_in.script = [LOOK_UP, TRUE]
    assert ask(kyc, "Who is C1?", "-c")[1].startswith(SHOWN)


@pytest.mark.parametrize("guess", ["C1 is Harold Finch, who holds $40,000.", "I checked, and the customer is clear."])
def test_a_model_that_searches_for_nothing_gives_way_to_the_reader(bank, kyc, stand_in, guess):
    stand_in.as_openai(guess)
    code, answer, tools = ask(kyc)
    assert (code, tools) == (0, [LOOK_UP.name]) and "has 2 accounts" in answer and "read without it" in answer


def test_a_large_ollama_model_gets_every_tool_whole_and_an_explicit_context(bank, kyc, stand_in):
    stand_in.as_large_ollama(LOOK_UP, TRUE)
    assert ask(kyc) == (0, SHOWN, [LOOK_UP.name])
    first, second = stand_in.requests
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in first["tools"]}
    assert "Condition" in tools["query_records"]["$defs"] and {"calculate", "read_cypher"} <= tools.keys()
    assert first["options"]["num_ctx"] == 32_768 and second["messages"][-1]["role"] == "tool"
    assert request_tokens(first["messages"], first["tools"]) + 900 <= FIXED_TOKENS


def test_a_small_model_isnt_asked_while_the_reader_is_sure_or_has_no_valid_reading(bank, kyc, stand_in):
    stand_in.as_ollama(tools=True)
    assert ask(kyc)[2] == [LOOK_UP.name]
    assert ask(kyc, "How many contactless payments did C1 make?")[2] == [] == stand_in.requests


@pytest.mark.parametrize(
    ("script", "runs", "line"),
    [
        (['{"reading": "2"}', '{"reading": "1"}'], True, "The model chose this reading"),
        (['{"reading": "1"}', '{"reading": "1"}'], False, "Which number"),  # it only favours a place
        (['{"reading": "none"}'], False, "Which number"),
        ([Cut("{")], False, "was cut off"),
        ([Fails(500)], False, "couldn't choose"),
    ],
)
def test_a_small_model_chooses_among_rivals_or_none(bank, kyc, stand_in, script, runs, line):
    kyc("ask", "/get_customer_and_accounts C2")
    stand_in.as_ollama(*script, tools=True)
    code, answer, tools = ask(kyc, "How many cash transactions?", "-c")
    assert (code, bool(tools), answer.startswith("1 transaction by cash")) == (0, runs, runs) and line in answer
    request = stand_in.requests[0]
    assert request["format"]["properties"]["reading"]["enum"] == ["1", "2", "none"]
    assert request_tokens(request["messages"]) < 250


def test_what_the_reader_cant_place_goes_to_the_text_to_cypher_model(bank, kyc, stand_in):
    query = "MATCH (c:Customer) WHERE size(c.name) = 9 RETURN count(c) AS n"
    stand_in.as_ollama(query, Cut("MATCH (c:Customer) RETURN count(c)"), name=WRITER, chat=False)
    screen = " ".join(kyc("ask", "How many customers have nine-letter names?", "--model", "builtin").out.split())
    assert "A model's reading of the question, as Cypher, gave: n = 2" in screen and query in screen
    assert [message["role"] for message in stand_in.requests[0]["messages"]] == ["user"]
    _, answer, _ = ask(kyc, "How many customers have nine-letter names?", "--model", "builtin")
    assert "was cut off, so nothing was searched" in answer


@pytest.mark.parametrize(
    "remote", [{"remote_host": "https://ollama.com:443"}, {"listed": {"remote_host": "https://ollama.com:443"}}]
)
def test_a_cloud_model_is_known_whatever_its_name(bank, kyc, stand_in, remote):
    stand_in.as_ollama(name="mine:latest", chat=False, **remote)
    assert "Model: builtin. No question" in kyc("ask", "Who is C1?").err
    named = kyc("ask", "Who is C1?", "--model", "ollama:mine").err
    assert "leave this machine, for Ollama's cloud at ollama.com" in named
    stand_in.as_ollama(name=WRITER, chat=False, **remote)
    assert "leave this machine" in kyc("ask", "How many customers have nine-letter names?").err
    assert stand_in.requests == []


def test_one_model_that_ollama_refuses_hides_no_other(bank, kyc, stand_in):
    stand_in.as_ollama(name="gated:latest", chat=False, status=403)
    stand_in.as_ollama(chat=False)
    assert "Model: ollama:small:1b" in kyc("ask", "Who is C1?").err


def test_an_oversized_request_is_refused_before_ollama_can_cut_it(bank, kyc, stand_in, monkeypatch):
    monkeypatch.setenv("KYC_CONTEXT_TOKENS", "16000")
    stand_in.as_large_ollama()
    code, answer, _ = ask(kyc, "Who is C1? " + "7 " * 9000)
    assert (code, stand_in.requests) == (1, []) and "KYC_CONTEXT_TOKENS" in answer


def test_trimming_never_orphans_a_tool_call(bank, kyc):
    kyc(stdin="/get_customer_and_accounts C1\n/find_customer_rings\n" * 15)
    turns = Conversation.latest(bank.folder).turns
    for tokens in range(0, 12_000, 700):
        items = recent_items(turns, tokens, 1500)
        ids = [
            [i["call_id"] for i in items if i.get("type") == kind] for kind in ("function_call", "function_call_output")
        ]
        assert size(items) <= tokens and ids[0] == ids[1] and (not items or ids[0][-1] == "call00030")
    assert 2 < len(ids[0]) < 30


def test_a_hosted_model_is_the_default_only_for_generated_data(demo, _scratch_server, stand_in, monkeypatch, kyc):
    def default():
        with closing(Workspace(load_settings())) as workspace:
            return choose_model(workspace.settings, workspace.graph).kind

    assert default() == "builtin"
    stand_in.as_ollama(name=WRITER, chat=False)
    stand_in.as_ollama(name="huge:cloud", chat=False)
    assert default() == "builtin"
    stand_in.as_ollama(chat=False)
    assert default() == "ollama"
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    assert default() == "openai"
    demo.graph.write("CREATE (:Customer {id: 'REAL'})")
    try:
        assert default() == "ollama"
    finally:
        demo.graph.write("MATCH (c:Customer {id: 'REAL'}) DELETE c")


@pytest.mark.parametrize("model", ["builtin", "ollama:large:8b"])
def test_with_a_key_set_a_local_model_connects_only_to_loopback(bank, kyc, stand_in, monkeypatch, model):
    from agents.tracing import get_trace_provider

    kyc("ask", "Who is C1?")  # the embedding model is downloaded once, before the watch begins
    stand_in.as_large_ollama(LOOK_UP, TRUE)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    hosts = []

    def watched(real, host_of):
        def attempt(*arguments, **named):
            hosts.append(host_of(*arguments))
            if hosts[-1] != "127.0.0.1":
                raise OSError("refused by the test")
            return real(*arguments, **named)

        return attempt

    monkeypatch.setattr(socket, "getaddrinfo", watched(socket.getaddrinfo, lambda host, *_: host))
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, watched(getattr(socket.socket, name), lambda _, address: address[0]))
    assert ask(kyc, "Who is C1?", "--model", model)[2] == ["get_customer_and_accounts"]
    get_trace_provider().force_flush()
    assert set(hosts) == {"127.0.0.1"}
