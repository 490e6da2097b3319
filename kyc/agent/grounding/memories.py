"""A memory that a model writes: the analyst's own words, or else statements, as in an answer."""

import re
from typing import Any

from kyc.agent.grounding.arguments import strings_in
from kyc.agent.grounding.pool import Pool
from kyc.agent.grounding.replies import ground, in_words
from kyc.agent.inquiry import Inquiry
from kyc.agent.reading.question import asks_to_correct, asks_to_store, dictation_in
from kyc.graph.entities import by_id
from kyc.graph.vocabulary import MEMORY_LINKS
from kyc.text import fold, quoted
from kyc.workspace.actor import Writer

NO_REASON = "the analyst asked for it"
NOT_ASKED = "No memory was stored: you didn't ask for one."
DO_NOT_RETRY = "Not stored: the analyst didn't ask for a memory. Don't try again."
_ASKS_FOR_FACTS = re.compile(
    r"(?i)^(?:please |now )*(?:extract|propose)\b.*\b(?:facts?|roles?|ownership|allegations?)\b"
)


class NotStored(Exception):
    def __init__(self, to_analyst: str, to_model: str) -> None:
        self.to_analyst = to_analyst
        self.to_model = to_model


def grounded_memory(arguments: dict[str, Any], inquiry: Inquiry) -> tuple[dict[str, Any], Writer]:
    """The arguments as they are to be stored, and whose words they are. Only the analyst can ask for a memory."""
    is_correction = "memory_id" in arguments
    request = _request(inquiry, is_correction)
    content = str(arguments.get("content") or "")
    writer: Writer = "analyst"
    if dictated := _dictated(content, request):
        content = dictated
    elif content:
        content, writer = _as_statements(content, inquiry), "model"
    grounded = arguments | {"content": content}
    if is_correction:
        grounded["reason"] = _dictated(str(arguments["reason"]), request) or NO_REASON
    if request:
        return grounded, writer
    change = f"Replace {arguments['memory_id']} with this" if is_correction else "Store this as a memory"
    if not inquiry.actor.confirm(f"{content}\n{change}, marked as the model's?"):
        raise NotStored(NOT_ASKED, DO_NOT_RETRY)
    return grounded, "model"


def permitted_fact(arguments: dict[str, Any], inquiry: Inquiry) -> tuple[dict[str, Any], Writer]:
    """Its tool checks the quotation. Here it needs the analyst's word, so that a document can't ask for it."""
    if _request(inquiry, is_correction=False) or _ASKS_FOR_FACTS.search(inquiry.turn.question):
        return arguments, "model"
    proposal = (
        f"The model proposes the {arguments['kind']} of {arguments['entity_id']} in {quoted(arguments['quotation'])}"
    )
    if not inquiry.actor.confirm(f"{proposal}\nStore this as a memory, marked as the model's?"):
        raise NotStored(NOT_ASKED, DO_NOT_RETRY)
    return arguments, "model"


def _request(inquiry: Inquiry, is_correction: bool) -> str:
    """This question, or the one to which it is the answer, if it asks for such a change."""
    turns = [inquiry.turn]
    turns += [turn for turn in inquiry.earlier[-1:] if turn.answer and turn.answer.awaiting]
    asks = asks_to_correct if is_correction else asks_to_store
    return next((turn.question for turn in turns if asks(turn.question)), "")


def _dictated(text: str, request: str) -> str | None:
    """The analyst's words, if the text is taken from them. Part of a note could reverse it, so all of it is kept."""
    if not fold(text) or f" {fold(text)} " not in f" {fold(request)} ":
        return None
    whole = dictation_in(request)
    if whole and fold(text) in fold(whole):
        return whole
    clauses = [fold(clause) for clause in re.split(r"(?i)[:.;]\s|,?\s(?:because|since|as)\s", request)]
    is_whole_clause = any(f"{fold(text)} ".startswith(f"{clause} ") for clause in clauses)
    return text if is_whole_clause else None


def _as_statements(text: str, inquiry: Inquiry) -> str:
    pool = Pool(inquiry.conversation.evidence, inquiry.turn.evidence)
    grounded = ground(text, "", pool)
    if grounded.has_prose:
        inquiry.withhold(text, grounded.dropped)
    if not grounded.statements:
        raise NotStored(
            "The memory wasn't stored: no result supports it.",
            "Not stored. As the content, give the analyst's dictation word for word, or the numbers of statements.",
        )
    content = in_words(grounded.statements, pool)
    if grounded.comments:
        content += f"\nThe model's comment, which is not evidence: {' '.join(grounded.comments)}"
    return content


def link_evidence(arguments: dict[str, Any], inquiry: Inquiry) -> None:
    """Turn "everything in item 3" into ids, so that the model needn't retype them."""
    numbers = arguments.pop("link_evidence", None) or []
    items = {item.number: item for item in inquiry.conversation.evidence if item.ok}
    for number in numbers if isinstance(numbers, list) else [numbers]:
        if not isinstance(number, int) or number not in items:
            raise ValueError(f"There is no evidence item {number}.")
        texts = dict.fromkeys(text for text in strings_in(items[number].result) if len(text) <= 500)
        for subjects in by_id(inquiry.workspace.graph, texts, list(MEMORY_LINKS)).values():
            for subject in subjects:
                name = f"{subject.label.lower()}_ids"
                given = arguments.get(name) or []
                linked = given if isinstance(given, list) else [given]
                arguments[name] = linked if subject.id in linked else [*linked, subject.id]
