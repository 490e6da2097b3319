"""Pictures of what is not money: the edges, stakes and shared identifiers in a result."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from kyc.domain.parties import Party
from kyc.graph.navigation import Node
from kyc.graph.vocabulary import IDENTIFIERS
from kyc.reports.leads import objects
from kyc.reports.pictures.picture import MAX_ARROWS, Arrow, Box, Picture
from kyc.schemas import Key
from kyc.tools.owners import Holding, Owner, Ownership, percent

Part = dict[str, Any]  # an object inside a result, as evidence stores it


class _Link(NamedTuple):
    start: Box
    end: Box
    lines: tuple[str, ...]
    hover: str = ""


def links_picture(result: Any, focus: Collection[Key] = ()) -> Picture:
    parts = list(objects(result))
    picture = _picture([*_edges(parts), *_shared_identifiers(parts)], focus, MAX_ARROWS)
    picture.way = "none"
    return picture


def ownership_picture(ownership: Ownership, most: int = MAX_ARROWS) -> Picture:
    """Owners stand above what they own. The stakes nearest to the company are the last to be left out."""
    company = Key(ownership.company_label, ownership.company.id)
    boxes = {company: _box(company, ownership.company.name, ownership.company.flags)}
    for owner in ownership.owners:
        boxes.setdefault(Key(owner.label, owner.id), _owner_box(owner))
    links = []
    stakes: dict[Key, list[Holding]] = {}
    for holding in ownership.holdings:
        stakes.setdefault(Key(holding.company_label, holding.company_id), []).append(holding)
    for owner in ownership.owners:
        if owner.is_company:
            stakes.setdefault(Key(owner.label, owner.id), [])
    for held, holdings in stakes.items():
        for holding in holdings:
            holder = Key(holding.owner_label, holding.owner_id)
            share = percent(holding.share, holding.share_max)
            if holder != held and {holder, held} <= boxes.keys():
                links.append(_Link(boxes[holder], boxes[held], (share,), share + holding.note))
        rest = round(100 - sum(holding.share_max for holding in holdings), 4)
        if rest > 0 and ownership.unexplained_share and held in boxes:
            links.append(_Link(Box(("rest", held), ("Unexplained",), "other"), boxes[held], (percent(rest, 0),)))
    picture = _picture(links, [company], most)
    picture.way = "down"
    return picture


def _owner_box(owner: Owner) -> Box:
    flags = [*owner.flags, "blocked"] if owner.blocked else owner.flags
    lines = [owner.known_name, owner.id, f"{percent(owner.share, owner.share_max)} in all", ", ".join(flags)]
    return Box(Key(owner.label, owner.id), tuple(filter(None, lines)), "flagged" if flags else "party")


def _picture(found: Iterable[_Link], focus: Collection[Key], most: int) -> Picture:
    links = list(dict.fromkeys(found))  # two paths may run along one edge
    picture = Picture(left_out=max(0, len(links) - most))
    for link in links[:most]:
        for box in (link.start, link.end):
            picture.boxes.setdefault(box.identity, replace(box, tone="subject") if box.identity in focus else box)
        hover = link.hover or " ".join(link.lines)
        picture.arrows.append(Arrow(link.start.identity, link.end.identity, link.lines, hover))
    return picture


def _box(key: Key, name: str | None, flags: Sequence[str] = ()) -> Box:
    lines = [f"{key.label.replace('_', ' ')} {key.id}".strip()]
    if name and name != key.id:
        lines.insert(0, name)
    if flags:
        return Box(key, (*lines, ", ".join(flags)), "flagged")
    is_party = key.label in ("Customer", "Company", "Owner") or (key.label == "Account" and name)
    return Box(key, tuple(lines), "party" if is_party else "other")


def _party_box(label: str, part: Part) -> Box:
    party = Party.model_validate(part)
    return _box(Key(label, party.id), party.name, party.flags)


def _edges(parts: Sequence[Part]) -> Iterator[_Link]:
    nodes: dict[Key, Box] = {}
    for part in parts:
        if Node.model_fields.keys() <= part.keys():
            box = _node_box(Node.model_validate(part))
            nodes[Key(part["label"], part["id"])] = box

    def end(edge: Part, side: str) -> Box:
        key = Key(str(edge.get(f"{side}_label") or ""), str(edge[side]))  # a row of free Cypher has no labels
        return nodes.get(key) or _box(key, None)

    for part in parts:
        if {"source", "target", "type"} <= part.keys():
            yield _Link(end(part, "source"), end(part, "target"), (str(part["type"]),))


def _node_box(node: Node) -> Box:
    flags = {flag: bool(node.properties.get(flag)) for flag in ("is_pep", "on_watchlist", "sanctioned")}
    return _box(Key(node.label, node.id), node.name, Party.model_validate({"id": node.id} | flags).flags)


def _shared_identifiers(parts: Sequence[Part]) -> Iterator[_Link]:
    for holder in parts:
        for identifier in _shared_by(holder):
            kind = identifier["kind"]
            label = "Company" if kind == "employer" else IDENTIFIERS[kind].label
            shared = _box(Key(label, identifier["id"]), identifier["value"])
            for user in (holder, *identifier["shared_with"]):
                yield _Link(_party_box("Customer", user), shared, (kind,))


def _shared_by(part: Part) -> list[Part]:
    """A list entry has `identifiers` too, but they are text."""
    return [found for found in objects(part.get("identifiers")) if found.get("shared_with")]
