"""A Chat Completions server on this machine, whose replies come from a function."""

import json
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Reply = str | list[Json]  # text, or calls with a name and arguments each
CHARACTERS_A_TOKEN = 4  # an estimate, as the model behind it reports none


def _completion(request: Json, reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply}
    if isinstance(reply, list):
        functions = [{"name": call["name"], "arguments": json.dumps(call["arguments"])} for call in reply]
        calls = [{"id": secrets.token_hex(5), "type": "function", "function": function} for function in functions]
        message.update(content=None, tool_calls=calls)
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    read, written = (len(json.dumps(part, ensure_ascii=False)) // CHARACTERS_A_TOKEN for part in (request, message))
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    about = {"id": "loopback", "object": "chat.completion", "created": 0, "model": "loopback"}
    return about | {"choices": [choice], "usage": usage}


@contextmanager
def serving(reply_to: Callable[[Json], Reply], port: int = 0) -> Iterator[str]:
    """Gives the value for OPENAI_BASE_URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(_completion(request, reply_to(request))).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
