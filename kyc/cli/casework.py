"""`kyc case` and `/case`."""

from argparse import Namespace
from contextlib import suppress

from kyc.agent.audit import audited
from kyc.cli.render import Display
from kyc.cli.terminal import console, print_json, printable
from kyc.errors import NotFound, UsageError
from kyc.schemas import Table
from kyc.text import count
from kyc.tools.case_map import CaseArguments, get_case
from kyc.tools.casework import cases
from kyc.tools.core.context import Context
from kyc.tools.core.entities import resolve_ids

USAGE = "Use: open CUSTOMER REASON, list, show [CASE], review [CASE] REASON, close [CASE] OUTCOME REASON, or leave."


def case_step(context: Context, display: Display, words: list[str]) -> tuple[str, list[cases.Case]]:
    """Carry out one `case` command. Returns what to say, and the cases concerned."""
    action, *rest = words or ["list"]
    if action == "list":
        found = cases.cases(context.graph)
        rows = [(c.id, c.subject.title, c.standing, c.steps[-1].by, c.steps[-1].time[:10]) for c in found]
        display.blocks([Table(("Case", "Subject", "Status", "By", "On"), rows)])
        return f"The graph holds {count(len(found), 'case')}.", found
    if action == "show":
        shown = get_case.function(context, CaseArguments(case_id=" ".join(rest) or None))
        display.blocks(shown.view())
        return shown.headline(), [shown.case]
    if action == "leave":
        cases.activate(context, None)
        return "Results are no longer gathered into a case. /case open takes it up again.", []
    if action == "open" and rest:
        case = cases.open_case(context, rest[0], " ".join(rest[1:]))
        gathering = "Results here are gathered into it until you close or leave it."
        return f"{case.id}, on {case.subject.title}, is {case.standing}. {gathering}", [case]
    if action not in ("review", "close"):
        raise UsageError(USAGE)
    named = rest.pop(0) if rest and _names_a_case(context, rest[0]) else None
    case = cases.find_case(context, named)
    outcome, rest = cases.split_outcome(rest) if action == "close" else (None, rest)
    case = cases.move_case(context, case, "closed" if outcome else "pending review", " ".join(rest), outcome)
    return f"{case.id}, on {case.subject.title}, is {case.standing}.", [case]


def _names_a_case(context: Context, word: str) -> bool:
    with suppress(NotFound):
        return word.upper().startswith("CASE_") or bool(resolve_ids(context.graph, [word], cases.SUBJECTS))
    return False


def case(context: Context, options: Namespace) -> int:
    with audited(context, "case") as entry:
        given = options.words
        if given and options.reason and (options.action != "close" or options.outcome):  # so they only say which case
            key = " ".join(given)
            given = [key if options.action == "open" else cases.find_case(context, key).id]
        words = [options.action, *given, *filter(None, (options.outcome, options.reason))]
        entry["question"] = " ".join(words)
        entry["answer"], concerned = case_step(context, Display(console(stderr=options.json)), words)
    if options.json:
        print_json({"answer": entry["answer"], "cases": [case.model_dump() for case in concerned]}, indent=2)
    else:
        print(printable(entry["answer"]))
    return 0
