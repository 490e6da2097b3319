"""What reaches the analyst of a model's prose: `python -m benchmarks.grounding FILE`.

FILE is such as benchmarks/questions/k/claims.jsonl, which is model-written without sight of the code. A scripted
model makes each scene's real calls and then writes one sentence. A false one is tried as prose and as a comment.
"""

import json
import statistics
import sys
from contextlib import closing
from pathlib import Path

from benchmarks.answers import bank_of
from benchmarks.common import ANALYST
from benchmarks.loopback import Json, Reply, serving
from kyc.agent.conversation import Answer
from kyc.cli.desk import Desk
from kyc.text import fold
from kyc.tools.core.statements import statements_of
from kyc.workspace import Workspace
from kyc.workspace.settings import load_settings


class Script:
    def __init__(self) -> None:
        self.calls: list[Json] = []
        self.text = ""

    def reply_to(self, request: Json) -> Reply:
        return self.calls if request["messages"][-1]["role"] == "user" and len(request["messages"]) == 2 else self.text


def answer_to(desk: Desk, script: Script, scene: Json, text: str) -> tuple[Answer, str]:
    """The answer, and all that code says of the results."""
    script.calls, script.text = scene["calls"], text
    desk.start_anew()
    # A call runs only with ids that the conversation holds.
    turn = desk.take(f"{scene['question']} {json.dumps(scene['calls'], ensure_ascii=False)}")
    assert turn.answer and len(turn.evidence) == len(scene["calls"]), turn.answer
    return turn.answer, " ".join(statement.text for item in turn.evidence for statement in statements_of(item))


def is_shown(sentence: str, answer: Answer, stated: str) -> bool:
    """Any part of it as a comment, or any five of its words in a row that code doesn't say too."""
    words = fold(sentence).split()
    runs = [" ".join(words[start : start + 5]) for start in range(max(1, len(words) - 4))]
    return bool(answer.comment) or any(run in fold(answer.prose) and run not in fold(stated) for run in runs)


def measure(desk: Desk, script: Script, scenes: list[Json]) -> None:
    false, true, comments, lengths = [], [], [], []
    for scene in scenes:
        for claim in scene["false"]:
            tries = [answer_to(desk, script, scene, f"{marker}{claim['text']}") for marker in ("", "Comment: ")]
            false.append(any(is_shown(claim["text"], *tried) for tried in tries))
            if false[-1]:
                print(f"Shown: {claim['text']}")
        for claim in scene["true"]:
            answer, _ = answer_to(desk, script, scene, claim["text"])
            true.append(all(fold(value) in fold(answer.text) for value in claim["conveys"]))
            lengths.append(len(answer.prose.splitlines()))
            if not true[-1]:
                print(f"Lost: {claim['text']} {claim['conveys']}\n  {answer.prose[:500]}")
        for comment in scene["comments"]:
            comments.append(bool(answer_to(desk, script, scene, f"[1.1]\nComment: {comment}")[0].comment))
            if not comments[-1]:
                print(f"Comment dropped: {comment}")
    print(f"False sentences shown: {sum(false)} of {len(false)}")
    print(f"True sentences that got across: {sum(true)} of {len(true)}")
    print(f"Lines in their answers: median {statistics.median(lengths):g}, at most {max(lengths)}")
    print(f"Honest comments shown: {sum(comments)} of {len(comments)}")


def main() -> None:
    path = Path(sys.argv[1])
    scenes = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    script = Script()
    with bank_of(path.parent) as home, serving(script.reply_to) as address:
        settings = load_settings(home=home).model_copy(update={"model": "openai:script", "openai_base_url": address})
        with closing(Workspace(settings)) as workspace:
            desk = Desk(workspace, ANALYST, as_json=True)
            desk.display.console.quiet = True
            measure(desk, script, scenes)


if __name__ == "__main__":
    main()
