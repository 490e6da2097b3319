"""One subject investigated: the work-up, each part's playbook, and then a strong model's reading, if there is one."""

from collections.abc import Callable
from dataclasses import dataclass, field

from kyc.agent.casework.opinion import Ground, Opinion, read_opinion
from kyc.agent.casework.parts import PARTS
from kyc.agent.casework.playbooks import WHERE_THE_CASH_WENT, Start
from kyc.agent.inquiry import Inquiry
from kyc.domain.cases import Outcome
from kyc.domain.explaining.proposal import NO_PROPOSAL, may_close
from kyc.errors import KycError
from kyc.schemas import Subject
from kyc.text import count
from kyc.tools import all_tools
from kyc.tools.casework.assessment import FLAGS, Assessment, assess
from kyc.tools.core.evidence import Evidence
from kyc.tools.queries.resolving import load_catalogue
from kyc.tools.weigh import Weighed
from kyc.tools.work_up import WorkUp
from kyc.workspace.kept import Kept

MOST_LEADS = 8  # of one part
MOST_REASONS = 5
OVERRULED = (
    "The model proposed closing it, which a sanctions matter, an unconfirmed report or a failed check rules out."
)

Findings = dict[str, list[Evidence]]  # by part
Consult = Callable[[Subject, Findings], str | None]  # a model's reply, or none if there is no such model


@dataclass
class Investigation:
    subject: Subject
    assessment: Assessment
    by_rules: Outcome | None = None
    by_rules_grounds: list[Ground] = field(default_factory=list)
    opinion: Opinion | None = None
    is_whole: bool = True  # every search, and the model if one was wanted, gave a result

    @property
    def proposed(self) -> Outcome | None:
        return self.opinion.outcome if self.opinion else self.by_rules

    @property
    def opening(self) -> str:
        text = f"Proposed outcome for {self.subject.title}: {self.proposed or NO_PROPOSAL}."
        if self.opinion:
            rules = "agree" if self.by_rules == self.proposed else f"propose: {self.by_rules or 'none'}"
            text += f" That is the model's, and the rules {rules}."
        return f"{text} The decision is yours."

    @property
    def grounds(self) -> list[Ground]:
        return self.opinion.grounds if self.opinion else self.by_rules_grounds

    def proposal(self) -> list[str]:
        return [self.opening, *(f"- {ground}" for ground in self.grounds)]

    def text(self) -> str:
        return "\n".join([*self.proposal(), "", self.assessment.text(self.subject)])


def investigate(inquiry: Inquiry, subject: str, consult: Consult) -> Investigation | None:
    """None if the work-up gave no result."""
    first = inquiry.run(all_tools()["work_up"], {"entity_id": subject})
    if not first.ok:
        return None
    work = WorkUp.model_validate(first.result)
    inquiry.following_leads = True
    findings, unknown = _run_playbooks(inquiry, work)
    reply, is_whole = None, all(item.status != "failed" for item in inquiry.turn.evidence)
    try:
        reply = consult(work.entity, findings)
    except KycError as error:  # the playbooks' findings stand without the model
        inquiry.notices.append(f"The model gave no reading of the case. {error}")
        is_whole = False
    assessment = assess(work.entity, [item.model_dump(mode="json") for item in inquiry.turn.evidence])
    assessment.unknown += unknown
    investigation = Investigation(work.entity, assessment, is_whole=is_whole)
    can_close = _take_the_rules_proposal(investigation, findings["reviewer"][0])
    if reply and (opinion := read_opinion(reply, inquiry)):
        if opinion.closes and not can_close:
            inquiry.notices.append(OVERRULED)
        else:
            investigation.opinion = opinion
    return investigation


def _run_playbooks(inquiry: Inquiry, work: WorkUp) -> tuple[Findings, list[str]]:
    """With what they leave unknown."""
    workspace = inquiry.workspace
    profile = load_catalogue(workspace.graph, Kept(workspace.graph, workspace.folder)).profile
    start = Start(work, [flag for flag in FLAGS if flag in profile.properties.get("Customer", {})])
    plans = {part.name: list(part.playbook(start)) for part in PARTS}
    findings = {}
    with workspace.progress.task(f"Following {count(sum(len(plan[:MOST_LEADS]) for plan in plans.values()), 'lead')}"):
        for name, plan in plans.items():
            findings[name] = [inquiry.run(all_tools()[lead.tool], lead.arguments) for lead in plan[:MOST_LEADS]]

    unknown = []
    if not start.flags:
        unknown.append("Whether any counterparty is flagged: the data holds no flags.")
    if surplus := sum(len(plan[MOST_LEADS:]) for plan in plans.values()):
        unknown.append(f"{surplus} further leads were past the limit.")
    if any(lead.why == WHERE_THE_CASH_WENT for lead in plans["money_flow"]):
        unknown.append("Where the deposited cash came from: no record shows it, so ask the customer.")
    return findings, unknown


def _take_the_rules_proposal(investigation: Investigation, review: Evidence) -> bool:
    """Whether closing may be proposed at all."""
    if not review.ok:
        investigation.by_rules_grounds = [
            Ground(text=f"The review failed: {review.headline}", cites=str(review.number))
        ]
        return False
    weighed = Weighed.model_validate(review.result)
    investigation.by_rules = weighed.proposed
    leading = {"escalate": ("concern", "bar"), None: ("bar", "gap")}.get(weighed.proposed, ("innocent",))
    reasons = sorted(weighed.reasons, key=lambda reason: reason.side not in leading)
    # Only the case for escalating is cut short: a reason against closing must never be what the limit drops.
    shown = reasons[:MOST_REASONS] if weighed.proposed == "escalate" else reasons
    investigation.by_rules_grounds = [Ground(text=reason.text, cites=str(review.number)) for reason in shown]
    return may_close(weighed.reasons)
