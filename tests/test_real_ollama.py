"""Through a real Ollama server and SmolLM2-135M. The model is too weak to be right, which is the point."""

import os
import subprocess
import time

import pytest
from agents import FunctionTool

from kyc.agent.providers.ollama import declare
from kyc.graph.server import free_port
from kyc.models.ollama import Ollama
from kyc.tools import all_tools
from kyc.workspace.settings import load_settings

pytestmark = pytest.mark.ollama

MODEL_FILES = (
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
)
TURNS = "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}%s<|im_end|>\n{{ end }}<|im_start|>assistant\n"
CALLS = '{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}</tool_call>{{ end }}'  # noqa: E501
TEMPLATES = {
    "plain": TURNS % "",
    "tools": "{{ if .Tools }}<|im_start|>system\nTools: {{ .Tools }}<|im_end|>\n{{ end }}" + TURNS % CALLS,
}


@pytest.fixture(scope="module")
def _ollama_host(tmp_path_factory):
    from huggingface_hub import hf_hub_download

    folder, host = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    weights = load_settings().cache / "test-model"
    for name in MODEL_FILES:
        hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name, local_dir=weights)
    environment = os.environ | {"OLLAMA_HOST": host, "OLLAMA_MODELS": str(folder), "OLLAMA_NO_CLOUD": "1"}
    quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["ollama", "serve"], **quiet) as server:
        try:
            assert any(time.sleep(0.3) or not subprocess.call(["ollama", "list"], **quiet) for _ in range(100))
            for name, template in TEMPLATES.items():
                (folder / "Modelfile").write_text(
                    f'FROM {weights}\nTEMPLATE """{template}"""\nPARAMETER stop <|im_end|>\n'
                )
                subprocess.run(
                    ["ollama", "create", name, "-q", "q8_0", "-f", folder / "Modelfile"], check=True, **quiet
                )
            yield host
        finally:
            server.terminate()


@pytest.fixture
def ollama(_ollama_host, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", _ollama_host)
    return Ollama(load_settings())


def test_a_small_model_is_asked_only_between_rival_readings(bank, kyc, ollama):
    assert not ollama.card("plain").calls_tools and ollama.remote_host("plain") is None
    (call,) = kyc("ask", "Show me the profile of C2", "--model", "ollama:plain", "--json").json["tool_calls"]
    assert call["result"]["customer"]["name"] == "Jörg Müller"
    answer = kyc("ask", "-c", "How many cash transactions?", "--model", "ollama:plain", "--json").json["answer"]
    assert "Which number shall I run" in answer or "The model chose this reading" in answer
    sure, unsure = (entry["tokens"].get("output", 0) for entry in bank.audit.entries())
    assert sure == 0 < unsure


def test_ollama_takes_the_typed_querys_schema(ollama):
    query = all_tools()["query_records"]
    declared = declare(FunctionTool(query.name, query.summary, query.json_schema(), None, strict_json_schema=False))
    reply = ollama.chat(ollama.card("tools"), [{"role": "user", "content": "Count the customers."}], 5, [declared])
    assert reply.input_tokens > 800  # so the nested parts reached the prompt


def test_a_missing_model_names_the_command_that_pulls_it(bank, kyc, ollama):
    assert "`ollama pull absent`" in kyc("ask", "Who is C1?", "--model", "ollama:absent").out
