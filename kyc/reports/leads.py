"""The results gathered into a case, without those that have nothing to do with it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from kyc.domain.payments import Payment
from kyc.graph.connection import Graph
from kyc.graph.entities import by_id
from kyc.schemas import Key
from kyc.text import name_key
from kyc.tools.casework.assessment import Item


def objects(value: Any) -> Iterator[dict[str, Any]]:
    """Every object in a piece of JSON, at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from objects(part)


def payments_in(value: Any) -> dict[str, Payment]:
    """Known by the fields that every payment has, since evidence stored by an earlier release lacks the later ones."""
    required = {name for name, field in Payment.model_fields.items() if field.is_required()}
    payments = {}
    for part in objects(value):
        if required <= part.keys():
            payments[part["id"]] = Payment(**part)
    return payments


def _texts(value: Any) -> set[str]:
    texts = set()
    for found in objects(value):
        for part in found.values():
            parts = part if isinstance(part, list) else [part]
            texts |= {text for text in parts if isinstance(text, str)}
    return texts


def _keys(item: Item) -> set[Key]:
    return {Key(subject["label"], subject["id"]) for subject in item["subjects"]}


def asked_about(item: Item) -> set[Key]:
    """The subjects of the result that its arguments name."""
    given = _texts(item["arguments"])
    names = {name_key(text) for text in given}
    asked = set()
    for subject in item["subjects"]:
        key = Key(subject["label"], subject["id"])
        known_as = {name_key(key.id), name_key(subject.get("name") or key.id)}
        if str(key) in given or names & known_as:
            asked.add(key)
    if start := item["result"].get("start_id"):
        starts = {key for key in _keys(item) if key.id == start}
        asked |= starts or {Key("Transaction", start)}
    return asked


def connected(graph: Graph, own: set[Key], items: Sequence[Item]) -> list[Item]:
    """Without the results about people to whom nothing in the case leads, so that no stranger is handed in with it."""
    asked = {item["number"]: asked_about(item) for item in items}
    waiting = {item["number"]: item for item in items if asked[item["number"]]}
    holders = by_id(graph, {key.id for key in chain.from_iterable(asked.values())})
    reached = set(own)
    mentioned: set[str] = set()

    def is_reached(key: Key) -> bool:
        # A bare id in a result is a lead only if nothing else has that id.
        return key in reached or (key.id in mentioned and len(holders.get(key.id, [])) < 2)

    def led_to() -> list[int]:
        return [number for number in waiting if any(map(is_reached, asked[number]))]

    while numbers := led_to():
        for number in numbers:
            item = waiting.pop(number)
            reached |= _keys(item)
            mentioned |= _texts(item["result"])
    kept = []
    for item in items:
        found = _keys(item)
        found_only_strangers = not asked[item["number"]] and found and not any(map(is_reached, found))
        if item["number"] not in waiting and not found_only_strangers:
            kept.append(item)
    return kept
