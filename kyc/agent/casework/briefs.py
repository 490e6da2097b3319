"""What unattended work leaves for the morning: a brief for each alert, and the list of the last run's alerts."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from kyc.agent.casework.opinion import Ground
from kyc.domain.cases import Outcome
from kyc.files import write_private
from kyc.workspace.folder import Folder


class Brief(BaseModel):
    format: Literal[1] = 1
    alert_id: str
    subject: str  # its key
    title: str
    basis: str  # a digest of all that it rests on; with another, it is out of date
    time: str
    method: str
    is_whole: bool  # else it is made again in the next run
    proposed: Outcome | None = None
    by_rules: Outcome | None = None
    proposal: str = ""
    reasons: list[Ground] = []
    sections: dict[str, list[str]] = {}  # what speaks for concern, what against, and what is unknown
    notices: list[str] = []
    comment: str = ""  # a model's own
    results: list[str] = []  # to which its citations point
    tokens: int = 0
    seconds: float = 0


class Run(BaseModel):
    format: Literal[1] = 1
    began: str
    alerts: dict[str, str]  # their bases by id, in the queue's order
    data: str  # changes with the bank's data and documents
    ending: str = "It was cut short."  # until it ends by itself
    warnings: list[str] = []


class Briefs:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def path(self, name: str) -> Path:
        return self._folder.subfolder("briefs") / name

    def get(self, alert_id: str) -> Brief | None:
        """One that is damaged is as good as none: it is only ever a draft, and is made again."""
        with suppress(OSError, ValueError):
            return Brief.model_validate_json(self.path(f"{alert_id}.json").read_bytes())
        return None

    def save(self, brief: Brief) -> None:
        write_private(self.path(f"{brief.alert_id}.json"), brief.model_dump_json())

    def last_run(self) -> Run | None:
        with suppress(OSError, ValueError):
            return Run.model_validate_json((self._folder.home / "briefs" / "run.json").read_bytes())
        return None

    def save_run(self, run: Run) -> None:
        write_private(self.path("run.json"), run.model_dump_json())

    def of_run(self, run: Run) -> list[Brief]:
        """Without those from before it that it didn't get to."""
        found = (self.get(id) for id in run.alerts)
        return [brief for brief in found if brief and brief.basis == run.alerts[brief.alert_id]]
