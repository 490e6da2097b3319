"""`kyc eval`: a question set through the chosen model, so that a change of prompt, tool or model has a number."""

import json
import random
import statistics
import tempfile
import time
from argparse import Namespace
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from kyc import prompts
from kyc.agent.conversation import Conversation
from kyc.agent.evaluation.questions import SHIPPED, Labelled, cast_of
from kyc.agent.evaluation.scoring import Score, judge
from kyc.cli.ask import Desk
from kyc.cli.data import ensure_demo
from kyc.cli.render import Display, call_line
from kyc.cli.replay import read_script
from kyc.cli.slash import parse_command
from kyc.cli.terminal import console, print_json
from kyc.errors import ModelError, UsageError
from kyc.schemas import Block, Subject, Table, Tree
from kyc.text import count, listing
from kyc.tools.core.context import Context
from kyc.workspace import write_private

SHARES = ("right_tool", "right_arguments", "right_result", "wrong_tool")


class Run(BaseModel):
    format: Literal[1] = 1
    model: str
    prompt_version: str
    scores: list[Score] = Field(min_length=1)


def evaluate(context: Context, options: Namespace) -> int:
    if len(options.compare) > 2 or (options.sample is not None and options.sample < 1):
        raise UsageError("--compare takes one or two saved runs, and --sample a number from 1.")
    runs = [_read_run(Path(name)) for name in options.compare]
    if len(runs) < 2:
        labels = read_set(options.set, options.sample)
        stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}.json"
        path = Path(options.output) if options.output else context.workspace.folder("evaluations") / stamp
        if path.is_dir() or not path.parent.is_dir():
            raise UsageError(f"--output can't be written to {path}. Name a file in a folder that exists.")
        runs.append(run_set(context, labels, path))
        context.progress.say(f"Saved as {path}")
    if options.json:
        print_json(runs[-1].model_dump() | {"totals": [totals(run.scores) for run in _on_shared_questions(runs)]})
    else:
        Display(console()).blocks(_report(_on_shared_questions(runs)))
    return 0


def read_set(name: str, sample: int | None = None) -> list[Labelled]:
    """A sample is the same in every run, so that runs compare."""
    if name not in SHIPPED and not Path(name).is_file():
        raise UsageError(f"There is no set or file {name}. The shipped sets are {listing(SHIPPED)}.")
    labels = read_script(SHIPPED.get(name, Path(name)), Labelled, "evaluation")
    return random.Random(0).sample(labels, sample) if sample and sample < len(labels) else labels


def run_set(context: Context, labels: Sequence[Labelled], path: Path) -> Run:
    """Each question gets a conversation of its own. Turns are audited, but nothing joins the graph or a case."""
    ensure_demo(context)
    context.rehearsing, context.confirm = True, lambda question: False
    cast, desk = cast_of(context.graph), Desk(context, Namespace(json=True))
    desk.display.console.quiet = True
    filled = [label.filled(cast) for label in labels]
    for line in (line for label in filled for line in (*label.after, label.question) if line.startswith("/")):
        parse_command(line, context.settings)  # which refuses the commands that aren't tools, and might write
    model, scores = str(desk.investigator.choose()), []
    with tempfile.TemporaryDirectory() as folder, context.progress.task("Asking", len(labels)) as advance:
        for number, label in enumerate(filled):
            desk.investigator.conversation = Conversation(Path(folder, f"evaluation-{number}.jsonl"))
            scores.append(_ask(desk, label, labels[number].question))
            run = Run(model=model, prompt_version=prompts.version(), scores=scores)
            write_private(path, run.model_dump_json())  # so that Ctrl-C keeps the answers so far
            advance(1)
    return run


def _ask(desk: Desk, label: Labelled, question: str) -> Score:
    for line in label.after:
        for item in desk.take(line).evidence:
            if item.name == "create_memory":  # it wasn't stored, but "that note" must have something to point at
                item.status, item.subjects = "ok", [Subject(id="MEM_0", label="Memory")]
    started = time.perf_counter()
    turn = desk.take(f"/generate_cypher {json.dumps({'question': label.question})}" if label.cypher else label.question)
    seconds, answer = time.perf_counter() - started, turn.answer
    assert answer
    if answer.failed and not desk.context.tokens.total() and (label.cypher or not turn.evidence):
        raise ModelError(answer.text)  # no model answered, and the rest would only score the outage
    return Score(
        question=question,
        expected=label.cypher or call_line(label.tool, label.arguments),
        calls=[
            {"name": item.name, "arguments": {"query": item.result.get("query")} if label.cypher else item.arguments}
            for item in turn.evidence
        ],
        answer=answer.text,
        unsupported=answer.withheld,
        tokens=desk.context.tokens.total(),
        seconds=round(seconds, 3),
        **judge(desk.context, label, turn),
    )


def _read_run(path: Path) -> Run:
    try:
        return Run.model_validate_json(path.read_bytes())
    except ValidationError:
        raise UsageError(f"{path} is not a run that this release of `kyc eval` can read.") from None


def _on_shared_questions(runs: list[Run]) -> list[Run]:
    shared = set.intersection(*({score.question for score in run.scores} for run in runs))
    if not shared:
        raise UsageError("The two runs have no question in common.")
    return [run.model_copy(update={"scores": [s for s in run.scores if s.question in shared]}) for run in runs]


def totals(scores: Sequence[Score]) -> dict[str, float]:
    sums = {name: sum(getattr(score, name) for score in scores) for name in (*SHARES, "unsupported", "tokens")}
    return {"questions": len(scores), **sums, "median_seconds": round(statistics.median(s.seconds for s in scores), 2)}


def _report(runs: list[Run]) -> list[Block]:
    """The misses of one run, or what changed between two, and then the figures."""
    before = {score.question: score.right_result for score in runs[0].scores} if len(runs) > 1 else {}
    changed = [score for score in runs[-1].scores if score.right_result != before.get(score.question, True)]
    blocks: list[Block] = [
        Tree(f"Now right: {s.question}")
        if s.right_result
        else Tree(f"Missed: {s.question}", [f"wanted {s.expected}", *_got(s)])
        for s in changed
    ]
    figures = [totals(run.scores) for run in runs]
    rows = [
        [
            name.replace("_", " ").capitalize(),
            *(f"{f[name]} ({f[name] / f['questions']:.0%})" if name in SHARES else f[name] for f in figures),
        ]
        for name in list(figures[0])[1:]
    ]
    columns = ["", *(f"{run.model}, prompts {run.prompt_version[:6]}" for run in runs)]
    return [*blocks, Table(columns, rows, count(len(runs[-1].scores), "question"))]


def _got(score: Score) -> list[str]:
    return [f"ran {call_line(call['name'], call['arguments'])}" for call in score.calls] or [f"said {score.answer}"]
