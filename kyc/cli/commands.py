"""Slash commands that aren't tools but are turns all the same, and so work in chat, `kyc ask` and replays."""

import re
from collections.abc import Callable

from kyc.agent.inquiry import Inquiry
from kyc.agent.investigator import Investigator
from kyc.cli import casework, report
from kyc.cli.render import Display
from kyc.cli.screen import review
from kyc.cli.slash import split_words
from kyc.errors import UsageError
from kyc.tools.case_map import get_case
from kyc.tools.casework.cases import active_id, find_case


class Commands:
    """Each command's docstring is its line in /help."""

    def __init__(self, investigator: Investigator, display: Display) -> None:
        self._investigator = investigator
        self._display = display
        self.by_name: dict[str, Callable[[Inquiry, str], str]] = {
            "/investigate": self._investigate,
            "/case": self._case,
            "/map": self._map,
            "/report": self._report,
            "/graph": self._graph,
            "/hit": self._hit,
        }

    def _investigate(self, inquiry: Inquiry, subject: str) -> str:
        """[CUSTOMER]: follow the leads from a work-up, and weigh them up"""
        subject = subject.strip('"') or find_case(inquiry.context, None).subject.id
        return self._investigator.investigate(inquiry, self._investigator.pointed_at(subject))

    def _case(self, inquiry: Inquiry, rest: str) -> str:
        """open|list|show|review|close|leave: work a case"""
        words = split_words(rest, casework.USAGE)
        if words[:1] == ["open"]:
            words[1:2] = [self._investigator.pointed_at(words[1] if words[1:] else "this")]
        return casework.case_step(inquiry.context, self._display, words)[0]

    def _map(self, inquiry: Inquiry, key: str) -> str:
        """[CASE]: draw what has been gathered into the case"""
        if not key and not active_id(inquiry.context):
            return "The map is empty, since no case is open here. Open one with /case open CUSTOMER REASON."
        inquiry.run(get_case, {"case_id": key} if key else {})
        return inquiry.headlines()

    def _report(self, inquiry: Inquiry, key: str) -> str:
        """[CASE]: write the HTML report and a SAR draft"""
        mentioned = re.findall(r"CASE_\w+", " ".join(turn.answer.text for turn in inquiry.earlier[-3:] if turn.answer))
        return report.write_report(
            inquiry.context, key or active_id(inquiry.context) or next(reversed(mentioned), None)
        )

    def _graph(self, inquiry: Inquiry, _: str) -> str:
        """picture the last result as HTML"""
        return report.write_graph(inquiry.context, inquiry.conversation.evidence)

    def _hit(self, inquiry: Inquiry, words: str) -> str:
        """confirm|clear CUSTOMER ENTRY REASON: give your verdict on a screening hit"""
        action, customer, entry, reason = [*words.split(maxsplit=3), "", "", "", ""][:4]
        if action not in ("confirm", "clear") or not reason:
            raise UsageError("Write it as /hit clear CUST_00001 OFAC-36 born thirty years apart.")
        customer = self._investigator.pointed_at(customer)
        return review(inquiry.context, "confirmed" if action == "confirm" else "cleared", customer, entry, reason)
