"""Puts any model behind the OpenAI protocol, through files: `python -m benchmarks.relay FOLDER PORT`.

Each request is written to FOLDER as N.request.json. The model, wherever it runs, answers in N.reply.json, with a
string, or with a list of calls that have a name and arguments each.
"""

import json
import sys
import threading
import time
from itertools import count
from pathlib import Path

from benchmarks.loopback import Json, Reply, serving
from kyc.files import write_private


def main() -> None:
    folder, numbers = Path(sys.argv[1]), count(1)

    def reply_to(request: Json) -> Reply:
        number = next(numbers)
        write_private(folder / f"{number}.request.json", json.dumps(request, ensure_ascii=False))
        path = folder / f"{number}.reply.json"
        while not path.exists():
            time.sleep(0.1)
        reply: Reply = json.loads(path.read_text(encoding="utf-8"))
        return reply

    with serving(reply_to, int(sys.argv[2])) as address:
        print(f"OPENAI_BASE_URL={address}", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
