"""A conversation and its evidence, saved after every step as lines of JSON that are only ever appended."""

import json
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from kyc.errors import KycError
from kyc.files import append_line
from kyc.text import printable_json
from kyc.tools.core.evidence import Evidence
from kyc.workspace.folder import Folder

FORMAT = 2  # 1 had no comment, and showed every result of a turn


class Answer(BaseModel):
    prose: str
    notices: list[str] = []
    failed: bool = False
    comment: str = ""  # a model's own, and so no part of `text`
    cited: list[str] | None = None  # the numbers of the statements, if a model chose them
    declined: bool = False  # by a model, whose searches then answer nothing
    withheld: int = 0  # a model's texts that said something which nothing supports
    awaiting: str | None = None  # the tool that a question back was about

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.prose, *self.notices]))


@dataclass
class Turn:
    question: str
    evidence: list[Evidence] = field(default_factory=list)
    answer: Answer | None = None  # none while it runs, or if it was killed
    reading: str = ""  # how the question was read, in plain words. The calls say the same, so it isn't saved
    tokens: int = 0  # spent on models; the audit log keeps this, and the conversation's file doesn't

    @property
    def failed(self) -> bool:
        return self.answer is None or self.answer.failed

    @property
    def shown(self) -> list[Evidence]:
        """The results whose tables are drawn: of a model's, the answer's own, and any query that it wrote."""
        if not self.answer or self.answer.cited is None:
            return self.evidence
        cited = [int(number.partition(".")[0]) for number in self.answer.cited]
        return [
            item
            for item in self.evidence
            if item.number in cited[:1] or (item.number in cited and item.name.endswith("_cypher"))
        ]

    def as_json(self) -> dict[str, Any]:
        answer = self.answer or Answer(prose="")
        calls = [
            {"name": item.name, "arguments": item.arguments, "result": item.result, "evidence": item.number}
            for item in self.evidence
        ]
        told = {"question": self.question, "reading": self.reading, "answer": answer.text, "comment": answer.comment}
        if answer.declined:
            return told | {"tool_calls": [], "calls_before_declining": calls}
        return told | {"tool_calls": calls}


class Conversation:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.turns: list[Turn] = []
        self.evidence: list[Evidence] = []
        if path.exists():
            self._load()

    @classmethod
    def new(cls, folder: Folder) -> "Conversation":
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.jsonl"
        return cls(folder.subfolder("conversations") / name)

    @classmethod
    def latest(cls, folder: Folder) -> "Conversation":
        saved = list(folder.subfolder("conversations").glob("*.jsonl"))
        return cls(max(saved, key=lambda path: path.stat().st_mtime_ns)) if saved else cls.new(folder)

    @property
    def id(self) -> str:
        return self.path.stem

    def begin(self, question: str) -> Turn:
        self._append({"format": FORMAT, "question": question})
        self.turns.append(Turn(question))
        return self.turns[-1]

    def add(self, item: Evidence) -> None:
        self._keep(item)  # first, so that the audit log has the call even if this file can't be written
        self._append({"evidence": item.model_dump(mode="json")})

    def end(self, answer: Answer) -> None:
        self.turns[-1].answer = answer
        self._append({"answer": answer.model_dump()})

    def _keep(self, item: Evidence) -> None:
        self.turns[-1].evidence.append(item)
        self.evidence.append(item)

    def _append(self, event: dict[str, Any]) -> None:
        append_line(self.path, printable_json(event))

    def _load(self) -> None:
        with self.path.open("rb") as lines:
            for line in lines:
                try:
                    event = json.loads(line)
                except ValueError:
                    continue  # torn by a crash, so never shown
                if event.get("format", FORMAT) > FORMAT:
                    raise KycError("That conversation was saved by a newer kyc-agent. Upgrade to continue it.")
                if "question" in event:
                    self.turns.append(Turn(event["question"]))
                elif "evidence" in event and self.turns:
                    self._keep(Evidence(**event["evidence"]))
                elif self.turns:
                    self.turns[-1].answer = Answer(**event["answer"])
