"""Slash commands that aren't tools but are turns all the same, and so work in chat, `kyc ask` and replays."""

import re
from collections.abc import Callable
from pathlib import Path

from kyc.agent.conversation import Answer, Turn
from kyc.agent.inquiry import Inquiry
from kyc.agent.investigator import Investigator
from kyc.cli import alerts, casework, documents, investigate
from kyc.cli.render import MORE, Display
from kyc.cli.slash import first_word, split_words
from kyc.domain.screening.hits import Verdict
from kyc.errors import UsageError
from kyc.graph.cases import find_case
from kyc.reports.export import export
from kyc.reports.writing import KINDS, write_graph, write_report
from kyc.schemas import Reply
from kyc.tools import all_tools
from kyc.tools.alerts import list_alerts
from kyc.tools.case_map import get_case
from kyc.tools.casework.verdicts import give_verdict

NO_MORE = "There is no more to show."


class Commands:
    """Each command's docstring is its line in /help."""

    def __init__(self, investigator: Investigator, display: Display) -> None:
        self._investigator = investigator
        self._display = display
        self.by_name: dict[str, Callable[[Inquiry, str], str | Answer]] = {
            "/investigate": self._investigate,
            "/briefs": self._briefs,
            "/document": self._document,
            "/media": self._media,
            "/alert": self._alert,
            "/case": self._case,
            "/map": self._map,
            "/report": self._report,
            "/graph": self._graph,
            "/hit": self._hit,
            "/more": self._more,
            "/export": self._export,
        }

    def _investigate(self, inquiry: Inquiry, subject: str) -> Answer:
        """[CUSTOMER]: follow the leads from a work-up, and propose an outcome"""
        workspace = inquiry.workspace
        subject = subject.strip('"')
        if not subject and (case := workspace.active_case.id()):
            subject = str(find_case(workspace.graph, case).subject.key)
        return self._investigator.investigate(inquiry, self._investigator.pointed_at(subject or "this customer"))

    def _briefs(self, inquiry: Inquiry, named: str) -> str:
        """[ALERT]: what `kyc investigate --top N` proposes"""
        if named:
            named = self._investigator.pointed_at(named.strip('"'))
            return self._shown(investigate.one_brief(inquiry.workspace, inquiry.actor, named))
        return self._shown(investigate.summary(inquiry.workspace, inquiry.actor))

    def _document(self, inquiry: Inquiry, rest: str) -> str:
        """list|show|candidates|confirm|reject|…: read documents, and settle whom they name"""
        action, *words = split_words(rest, documents.USAGE) or ["list"]
        if action in documents.VERDICTS and words[1:]:
            words[1] = self._investigator.pointed_at(words[1])
        return self._shown(documents.document_step(inquiry.workspace, inquiry.actor, action, words))

    def _media(self, inquiry: Inquiry, named: str) -> str:
        """[CUSTOMER]: search the web for adverse media, after showing what is sent"""
        named = self._investigator.pointed_at(named.strip('"') or "this")
        return self._shown(documents.media_step(inquiry.workspace, inquiry.actor, named))

    def _shown(self, reply: Reply) -> str:
        self._display.blocks(reply.view)
        return reply.answer

    def _alert(self, inquiry: Inquiry, rest: str) -> str:
        """list|show|take|assign|close|approve|promote|…: work the queue"""
        action, *words = split_words(rest, alerts.USAGE) or ["list"]
        if action == "list":
            inquiry.run(list_alerts, alerts.list_arguments(inquiry.actor, words))
            return inquiry.headlines()
        if action in alerts.STEPS and words:
            words[0] = self._investigator.pointed_at(words[0])
        reply = alerts.alert_step(inquiry.workspace, inquiry.actor, action, words)
        self._display.blocks(reply.view)
        return reply.answer

    def _case(self, inquiry: Inquiry, rest: str) -> str:
        """open|list|show|review|close|leave: work a case"""
        words = split_words(rest, casework.USAGE)
        if words[:1] == ["open"]:
            words[1:2] = [self._investigator.pointed_at(words[1] if words[1:] else "this")]
        reply = casework.case_step(inquiry.workspace, inquiry.actor, words)
        self._display.blocks(reply.view)
        return reply.answer

    def _map(self, inquiry: Inquiry, key: str) -> str:
        """[CASE]: draw what has been gathered into the case"""
        if not key and not inquiry.workspace.active_case.id():
            return "The map is empty, since no case is open here. Open one with /case open CUSTOMER REASON."
        inquiry.run(get_case, {"case_id": key} if key else {})
        return inquiry.headlines()

    def _report(self, inquiry: Inquiry, rest: str) -> str:
        """[CASE] [case|sar|memo|edd]: write the report and a SAR draft, or one kind"""
        words = [word for word in rest.split() if word != "--kind"]
        kind = next((word for word in words if word.lower() in KINDS), None)
        key = " ".join(word for word in words if word != kind).strip('"')
        recent = " ".join(turn.answer.text for turn in inquiry.earlier[-3:] if turn.answer)
        last_mentioned = next(reversed(re.findall(r"CASE_\w+", recent)), None)
        named = key or inquiry.workspace.active_case.id() or last_mentioned
        return write_report(inquiry.workspace, inquiry.actor, named, kind=kind and kind.lower())

    def _graph(self, inquiry: Inquiry, _: str) -> str:
        """picture the last result as HTML"""
        return write_graph(inquiry.workspace, inquiry.actor, inquiry.conversation.evidence)

    def _more(self, inquiry: Inquiry, _: str) -> str:
        """show the next screen of the last result"""
        turned = 1
        for turn in reversed(inquiry.earlier):
            is_more = first_word(turn.question)[0] == "/more"
            if turn.evidence or not (is_more or turn.question.startswith("/export")):
                return self._next_screen(inquiry, turn, turned)
            turned += is_more
        return NO_MORE

    def _next_screen(self, inquiry: Inquiry, turn: Turn, place: int) -> str:
        page = self._display.page(turn, place)
        item = turn.evidence[-1] if turn.evidence else None
        tool = all_tools().get(item.name) if item and item.ok and item.result.get("truncated") else None
        following = tool.next_page(item.arguments) if tool and item else None
        goes_on = tool and item and following and following["offset"] < (item.result.get("total") or 0)
        if page:
            self._display.further(page)
            return MORE if goes_on or not page.is_last else ""
        if not (tool and following and goes_on):
            return NO_MORE
        inquiry.run(tool, following)
        return inquiry.headlines()

    def _export(self, inquiry: Inquiry, name: str) -> str:
        """[FILE]: write the last result whole, as .csv or .xlsx"""
        item = next((item for item in reversed(inquiry.conversation.evidence) if item.ok), None)
        if not item:
            raise UsageError("There is no result to export yet. Ask something first.")
        path = Path(name.strip("\"'")).expanduser()
        if not name:
            path = inquiry.workspace.folder.subfolder("reports") / f"{inquiry.conversation.id}-{item.number}.csv"
        return export(inquiry.workspace, inquiry.caller, item, path)

    def _hit(self, inquiry: Inquiry, words: str) -> str:
        """confirm|clear CUSTOMER ENTRY REASON: give your verdict on a screening hit"""
        action, customer, entry, reason = [*words.split(maxsplit=3), "", "", "", ""][:4]
        if action not in ("confirm", "clear") or not reason:
            raise UsageError("Write it as /hit clear CUST_00001 OFAC-36 born thirty years apart.")
        customer = self._investigator.pointed_at(customer)
        verdict: Verdict = "confirmed" if action == "confirm" else "cleared"
        return give_verdict(inquiry.workspace, inquiry.actor, verdict, customer, entry, reason)
