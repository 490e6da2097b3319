"""Whom a search of the documents names, so that the graph can take part in it."""

import re

from kyc.domain.documents.names import NameIndex
from kyc.domain.documents.passages import Passage
from kyc.domain.documents.text import Text
from kyc.graph.connection import Graph
from kyc.graph.entities import NAMED_LABELS
from kyc.graph.on_file import names_with
from kyc.schemas import Subject
from kyc.text import fold
from kyc.tools.memories.mentions import named_in

LABELS = (*NAMED_LABELS, "Account")
_ASKING_FOR_ADVERSE = """
a about adverse against any anyone anything are bad check client clients coverage customer customers do does for has
have he her him hits is list me media negative news of on our press reports s search she show the them there they we
what which who with
"""


def named_and_topic(graph: Graph, query: str) -> tuple[list[Subject], str]:
    """By id or whole name, and then as a document might name them: without a legal form or a middle name."""
    exact, topic = named_in(graph, query)
    subjects = [subject for subject in exact if subject.label in LABELS]
    if len(subjects) < len(exact):  # a payment's id is something to look for
        topic = query
    text = Text([Passage(1, topic, None, None)])
    capitalised = [text.quote(text.span(place, place)) for place, word in enumerate(text.words) if word.is_capitalised]
    parties = {party.key: party for party in names_with(graph, capitalised)} if capitalised[1:] else {}
    sightings = [one for one in NameIndex(parties.values()).sightings(text) if " " in text.quote(one.span)]
    for key, (start, end), *_ in sightings:
        subjects.append(Subject(id=key.id, label=key.label, name=parties[key].name))
        topic = topic[:start] + " " * (end - start) + topic[end:]
    return subjects, " ".join(topic.split()) if re.search(r"\w", topic) else ""


def only_asks_for_adverse(topic: str) -> bool:
    """ "Any adverse media?" has nothing to match: a story of a crime doesn't call itself that."""
    words = set(fold(topic).split())
    return not words.isdisjoint(("adverse", "negative", "bad")) and words <= set(_ASKING_FOR_ADVERSE.split())
