"""A loopback server that speaks the OpenAI and Ollama protocols, for tests that need a model to behave one way."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Calls:
    name: str
    arguments: dict | str = field(default_factory=dict)

    @property
    def written(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Cut:
    text: str
    reason: str = "length"


@dataclass
class Fails:
    status: int = 0  # 0 hangs up
    wait: float = 0
    cut: bool = False  # the reply stops halfway
    body: object = None


class StandIn(ThreadingHTTPServer):
    def __init__(self, monkeypatch):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.models = [], [], {}
        self._monkeypatch = monkeypatch
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def as_openai(self, *script):
        self.script = list(script)
        self._monkeypatch.setenv("OPENAI_BASE_URL", f"{self.url}/v1")
        self._monkeypatch.setenv("KYC_MODEL", "openai:stand-in")

    def as_large_ollama(self, *script):
        self.as_ollama(*script, name="large:8b", tools=True, parameters=8 * 10**9)

    def as_ollama(self, *script, name="small:1b", tools=False, parameters=10**9, chat=True, **shown):
        self.script = list(script)
        self.models[name] = {
            "capabilities": ["completion", *["tools"] * tools],
            "model_info": {"general.parameter_count": parameters, "llama.context_length": 32_768},
            **shown,
        }
        self._monkeypatch.setenv("OLLAMA_HOST", self.url)
        if chat:
            self._monkeypatch.setenv("KYC_MODEL", f"ollama:{name}")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        listed = [{"model": name, "name": name, **card.get("listed", {})} for name, card in self.server.models.items()]
        self._send({"models": listed})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            models = self.server.models
            card = models.get(body["model"]) or models.get(f"{body['model']}:latest")
            return self._send(card or {"error": "not found"}, card.get("status", 200) if card else 404)
        self.server.requests.append(body)
        step = self.server.script.pop(0) if self.server.script else Fails(400)
        if isinstance(step, Fails):
            time.sleep(step.wait)
            if step.cut:
                self._send({"message": {"content": "Maria Lopez is clear"}}, cut=True)
            elif step.status:
                error = "stand-in failure" if "/api/" in self.path else {"message": "stand-in failure"}
                self._send(step.body or {"error": error}, step.status)
            return
        shape = {"/api/chat": _ollama, "/v1/chat/completions": _chat_completion, "/v1/responses": _response}[self.path]
        self._send(shape(step, f"call_s{len(self.server.requests)}"))

    def _send(self, payload, status=200, cut=False):
        content = json.dumps(payload).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(content[: -5 if cut else None])


def _ollama(step, _):
    message = {"role": "assistant", "content": "" if isinstance(step, Calls) else getattr(step, "text", step)}
    if isinstance(step, Calls):
        message["tool_calls"] = [{"function": {"name": step.name, "arguments": step.arguments}}]
    reason = "length" if isinstance(step, Cut) else "stop"
    return {"message": message, "done": True, "done_reason": reason, "prompt_eval_count": 7, "eval_count": 3}


def _chat_completion(step, id):
    message = {"role": "assistant", "content": None if isinstance(step, Calls) else getattr(step, "text", step)}
    if isinstance(step, Calls):
        function = {"name": step.name, "arguments": step.written}
        message["tool_calls"] = [{"id": id, "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": getattr(step, "reason", "stop")}
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}


def _response(step, id):
    if isinstance(step, Calls):
        item = {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": step.name, "arguments": step.written}
    else:
        content = [{"type": "output_text", "text": getattr(step, "text", step), "annotations": []}]
        item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "output": [item]}
    if isinstance(step, Cut):
        reason = "max_output_tokens" if step.reason == "length" else step.reason
        return response | {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return response | {"status": "completed"}
