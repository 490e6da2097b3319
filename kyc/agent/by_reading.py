"""A turn with no model in charge: the reader's plan is run, and the results answer in their own words."""

from kyc.agent.inquiry import Inquiry
from kyc.agent.reading.plans import Plan
from kyc.agent.reading.reader import Reader
from kyc.agent.reading.references import latest
from kyc.agent.summary import compose
from kyc.models.ollama import Ollama
from kyc.text import listing, quoted
from kyc.workspace.actor import Writer

NOTHING_TO_SUM_UP = "There are no results in this conversation to sum up yet. To dictate a note, say “Note that …”."


def follow(plan: Plan, inquiry: Inquiry, reader: Reader, has_model: bool) -> str:
    """`has_model`: a chat model could write Cypher, if the analyst asks for that."""
    settings = inquiry.workspace.settings
    if plan.tool == "generate_cypher" and not has_model and not Ollama(settings).has(settings.cypher_model):
        return (
            "I can't write Cypher without a model, so nothing was searched. "
            f"Get one with `ollama pull {settings.cypher_model}`, or write the query after /read_cypher."
        )
    if plan.unplaced and Ollama(settings).has_locally(settings.cypher_model):
        return _by_cypher(plan, inquiry, reader)
    if plan.reply:
        inquiry.awaiting = plan.tool
        return plan.reply
    inquiry.turn.reading = plan.reading
    writer: Writer = "analyst"
    if plan.summary_words is not None:
        summary = compose(inquiry.conversation.evidence, plan.summary_words, _summary_subjects(plan, inquiry))
        if not (summary and plan.summary_argument):
            return summary or NOTHING_TO_SUM_UP
        plan.calls[0][plan.summary_argument] = summary
        writer = "builtin"
    for arguments in plan.calls:
        inquiry.run(reader.tools[str(plan.tool)], arguments, writer)
    return inquiry.headlines()


def _by_cypher(plan: Plan, inquiry: Inquiry, reader: Reader) -> str:
    """What the typed query can't express goes to the text-to-Cypher model, for those who have pulled it."""
    question = reader.with_ids(inquiry.turn.question, inquiry.earlier)
    if not inquiry.run(reader.tools["generate_cypher"], {"question": question}).ok:
        inquiry.awaiting = plan.tool
        return f"{plan.reply}\n{inquiry.headlines()}"
    words = listing((quoted(one[:60]) for one in plan.unplaced), 6, "or")
    inquiry.notices.append(f"I couldn't place {words}, so a model wrote this query. Check that it asks what you meant.")
    return inquiry.headlines()


def _summary_subjects(plan: Plan, inquiry: Inquiry) -> list[str]:
    if plan.calls:
        return list(plan.calls[0].get("customer_ids", []))
    subjects = latest(inquiry.earlier, ["Customer"])
    return [subjects[0].id] if len(subjects) == 1 else []
