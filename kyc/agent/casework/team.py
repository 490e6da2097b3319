"""A strong model on a case: one agent with every tool, or a lead who has the specialists as its tools."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from agents import Agent, FunctionTool, Model, RunResult, RunResultStreaming

from kyc.agent.casework.investigation import Findings
from kyc.agent.casework.parts import PARTS, Part
from kyc.agent.grounding.calls import ModelCalls
from kyc.agent.grounding.pool import Pool
from kyc.agent.grounding.replies import ground
from kyc.agent.grounding.view import VIEW_TOKENS, view_of
from kyc.agent.loop import CONFIG, Loop
from kyc.errors import first_line
from kyc.prompts import render
from kyc.schemas import Subject
from kyc.tools.core.evidence import Evidence

STEPS = 6  # of the one agent, or of the lead
SPECIALIST_STEPS = 4
SPECIALIST_CALLS = 6
CONSULTATIONS = 2  # of each specialist
HEADLINE = 400  # characters of a result on the case map
_LEANING = re.compile(r"(?im)^\W*leaning\W+(concern|innocent|unclear)\W*$")


class Team:
    def __init__(self, loop: Loop, subject: Subject, findings: Findings) -> None:
        self._loop = loop
        self._inquiry = loop.inquiry
        self._subject = subject
        self._findings = findings
        self._consulted: Counter[str] = Counter()

    def one_agent(self) -> str:
        searches = [tool for tool in self._loop.tools.values() if tool.writes == "nothing"]
        task = render(
            "case", subject=self._subject.title, results=self._map(self._inquiry.turn.evidence), is_lead=False
        )
        return self._loop.run(task, lambda model: self._loop.generalist(model, searches), STEPS)

    def specialists(self) -> str:
        def lead(model: Model) -> Agent[None]:
            tools = [self._specialist(model, part) for part in PARTS]
            return self._loop.agent("lead", render("lead"), model, tools)

        results = self._map(self._findings["reviewer"])
        return self._loop.run(render("case", subject=self._subject.title, results=results, is_lead=True), lead, STEPS)

    def _map(self, own: Sequence[Evidence]) -> str:
        """Every result so far, by whomever it was found: `own` with their statements, and the rest in a line each."""
        tokens = min(VIEW_TOKENS, self._loop.room // 2 // max(len(own), 1))
        numbers = {item.number for item in own}
        lines = []
        for item in self._inquiry.turn.evidence:
            brief = {"evidence": item.number, "tool": item.name, "in_brief": item.headline[:HEADLINE]}
            lines.append(view_of(item, tokens) if item.number in numbers else json.dumps(brief, ensure_ascii=False))
        return "\n".join(lines)

    def _specialist(self, model: Model, part: Part) -> FunctionTool:
        def instructions(context: Any, agent: Any) -> str:
            own = [*self._findings[part.name], *self._findings["reviewer"]]
            if part.name == "identity_and_ownership":
                own.append(self._inquiry.turn.evidence[0])  # the work-up has the profile and the screening
            given = {"subject": self._subject.title, "calls": SPECIALIST_CALLS, "results": self._map(own)}
            return render("specialist", task=part.task, **given)

        async def report(result: RunResult | RunResultStreaming) -> str:
            self._consulted[part.name] += 1
            return self._as_statements(str(result.final_output))

        def failure(_: Any, error: Exception) -> str:
            self._consulted[part.name] = CONSULTATIONS
            cause = first_line(error.__cause__ or error)
            self._inquiry.notices.append(f"The {part.name.replace('_', ' ')} specialist gave no report: {cause}.")
            return json.dumps({"error": "It gave no report, so its part is unchecked beyond the case map."})

        calls = ModelCalls(self._inquiry, self._loop.room // 4, SPECIALIST_CALLS)
        tools = self._loop.function_tools([self._loop.tools[name] for name in (*part.tools, "read_evidence")], calls)
        return self._loop.agent(part.name, instructions, model, tools).as_tool(
            part.name,
            part.task,
            custom_output_extractor=report,
            is_enabled=lambda *_: self._consulted[part.name] < CONSULTATIONS,
            run_config=CONFIG,
            max_turns=SPECIALIST_STEPS,
            failure_error_function=failure,
        )

    def _as_statements(self, reply: str) -> str:
        """The lead is no more shown a specialist's wording of a fact than the analyst is."""
        evidence = self._inquiry.turn.evidence
        leaning = _LEANING.search(reply)
        grounded = ground(_LEANING.sub("", reply), "", Pool(evidence, evidence))
        if grounded.has_prose:
            self._inquiry.withhold(reply, grounded.dropped + grounded.dropped_comments)
        report = {
            "leaning": leaning[1].lower() if leaning else "unclear",
            "statements": {statement.number: statement.text for statement in grounded.statements},
            "comment": " ".join(grounded.comments),
        }
        return json.dumps(report, ensure_ascii=False)
