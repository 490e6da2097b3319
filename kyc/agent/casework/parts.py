"""The four parts of a case. Each is a playbook, and with a strong model it can be a specialist too."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kyc.agent.casework import playbooks
from kyc.agent.casework.playbooks import Lead, Start


class Part(NamedTuple):
    name: str
    task: str  # as its specialist is told
    playbook: Callable[[Start], Iterator[Lead]]
    tools: tuple[str, ...]


PARTS = (
    Part(
        "money_flow",
        "Find where the alerted money came from and where it went, and whether that is usual for the subject.",
        playbooks.money_flow,
        ("get_statement", "summarize_activity", "trace_funds", "detect_patterns"),
    ),
    Part(
        "identity_and_ownership",
        "Find who the subject is, who owns or shares details with them, and whether any of those is listed.",
        playbooks.identity_and_ownership,
        ("get_customer_and_accounts", "find_shared_identifiers", "find_owners", "screen_name"),
    ),
    Part(
        "documents_and_media",
        "Read what the documents and saved news say of the subject, their owners and their counterparties. Tell a "
        "namesake from the subject, and an accused from a victim. Check whether amounts, dates and payers fit.",
        playbooks.documents_and_media,
        ("search_documents", "recall_memories"),
    ),
    Part(
        "reviewer",
        "Look for the innocent explanation of the alert, and for what the case has left unchecked.",
        playbooks.review,
        ("weigh_alert", "get_statement", "search_documents"),
    ),
)
