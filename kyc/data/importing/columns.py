"""Which column of a file is which field."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain

from kyc.data.importing.fields import MINOR, SPLIT, fields_of
from kyc.domain.currencies import WORDLIKE_CODES, currency_code
from kyc.errors import Refused, UsageError
from kyc.text import fold, listing

_OF_A_DATE = re.compile(r"\b(?:date|dat|data|fecha)\b|datum\b")
_UNIT = re.compile(r"(?:\b(?:in|en|em) )?(?P<unit>(?:US|CA|AU|NZ|R)?\$|[€£¥₹]|\b(?:[A-Za-z]{3}|(?i:euros?))\b)")


def _key(heading: str) -> str:
    return fold(heading).removesuffix(" y n").replace(" ", "")


def _unit_in(heading: str) -> re.Match[str] | None:
    """As in "Amount (EUR)", "Debit £" or "Betrag in EUR"."""
    for match in _UNIT.finditer(heading[:100].replace("_", " ")):
        is_a_word = match["unit"].upper() in WORDLIKE_CODES and not match["unit"].isupper()
        if match.start() and currency_code(match["unit"]) and not is_a_word:
            return match
    return None


def currency_in(heading: str) -> str | None:
    """The code or sign, as written."""
    match = _unit_in(heading)
    return match["unit"] if match else None


def _bare_key(heading: str) -> str:
    """Without a currency, or a remark in brackets."""
    if match := _unit_in(heading):
        heading = heading[: match.start()] + heading[match.end() :]
    return _key(re.sub(r"\(.*?\)|\[.*?\]", "", heading[:100]))


def _joined(column: str) -> list[str]:
    """The columns that `--map` joins, as in Day+Clock."""
    return column.replace(",", "+").split("+")


def parse_maps(kind: str, maps: list[str]) -> dict[str, str]:
    columns = {}
    fields = fields_of(kind)
    for entry in maps:
        field, equals, column = entry.partition("=")
        if not equals or field.strip() not in fields:
            raise UsageError(f"--map {entry} must be FIELD=COLUMN, with FIELD one of {listing(fields, 30, 'or')}.")
        columns[field.strip()] = column.strip()
    return columns


class Columns:
    def __init__(self, kind: str, maps: Mapping[str, str]) -> None:
        self._kind = kind
        self.fields = fields_of(kind)
        self._maps = maps
        self._headings: dict[str, list[str]] = {}
        self._known: set[str] = set()
        for name, field in self.fields.items():
            # A statement's headings come in their own order, which may put the field's name late.
            headings = [*field.names.split(), name] if kind == "statement" else [name, *field.names.split()]
            self._headings[name] = [_key(heading) for heading in headings]
            self._known.update(self._headings[name], *self._splits(name))
        for column in maps.values():
            self._known.update(map(_key, [column, *_joined(column)]))
        self._known = {key for key in self._known if key and not key.isdigit()}

    def _splits(self, name: str) -> list[tuple[str, ...]]:
        return [] if self._kind == "statement" else SPLIT.get(name, [])

    def recognised(self, cells: list[str]) -> int:
        keys = {_key(cell[:100]) for cell in cells[:2000]} | {_bare_key(cell) for cell in cells[:200]}
        return len(keys & self._known)

    def locate(self, header: list[str], file: str) -> dict[str, list[int]]:
        """For each field that the file has, its column, or the columns to be joined."""
        keys = self._keys(header)
        found = {name: _mapped(column, keys, header, file) for name, column in self._maps.items() if column}
        bare = [_bare_key(heading) for heading in header]
        # A tidy table's "Amount (USD)" may stand beside its amount, so there it is only a last resort.
        rounds = [(keys, bare)] if self._kind == "statement" else [(keys,), (bare,)]
        for spellings in rounds:
            for name in self.fields:
                if name not in self._maps and name not in found:
                    used = set(chain.from_iterable(found.values()))
                    free = [["" if place in used else key for place, key in enumerate(one)] for one in spellings]
                    is_wanted = spellings[0] is keys or self.fields[name].required
                    if is_wanted and (places := self._by_heading(name, free, file)):
                        found[name] = places
        if self._kind == "statement":
            self._add_by_part_of_a_heading(found, header)
        if missing := self._missing(found, keys):
            if header[0] == "#1":
                raise Refused(f"{file} has no header. Give its columns by position, as in --map {missing[0]}=#1.")
            headings = listing((heading[:40] for heading in header if heading), 15)
            raise Refused(
                f"{file} has no column for {listing(missing)}; it has {headings}. "
                f"Name one with --map {missing[0]}=COLUMN."
            )
        return {name: found[name] for name in self.fields if name in found}

    def _add_by_part_of_a_heading(self, found: dict[str, list[int]], header: list[str]) -> None:
        free = [place for place in range(len(header)) if not any(place in places for places in found.values())]
        dated = [place for place in free if _OF_A_DATE.search(fold(header[place]))]
        if "timestamp" not in found and len(dated) == 1:
            found["timestamp"] = dated
        for name, shortest in (("counterparty", 13), ("reference", 7)):
            starts = tuple(
                key for key in self._headings[name] if len(key) >= shortest and not key.startswith("transac")
            )
            place = next((place for place in free if _key(header[place]).startswith(starts)), None)
            if name not in found and name not in self._maps and place is not None:
                found[name] = [place]
                free.remove(place)

    def all_for(self, name: str, header: list[str], places: set[int]) -> list[int]:
        """Those of the places whose heading the field might have, the likeliest first."""
        return [place for key in self._headings[name] for place in sorted(places) if _key(header[place]) == key]

    def left_out(self, header: list[str], dropped: Sequence[str], file: str) -> set[int]:
        """The columns that --drop names, and those of the fields that --map leaves empty."""
        keys = self._keys(header)
        places = {place for column in dropped for place in _mapped(column, keys, header, file)}
        for name, column in self._maps.items():
            if not column:
                places.update(place for place, key in enumerate(keys) if key in self._headings[name])
        return places

    def _keys(self, header: list[str]) -> list[str]:
        keys = [_key(heading) for heading in header]
        # IBM's layout: From Bank, Account, To Bank, Account.
        if self._kind == "transactions" and keys.count("account") == 2:
            keys[keys.index("account")] = "fromaccount"
            keys[keys.index("account")] = "toaccount"
        return keys

    def _by_heading(self, name: str, spellings: list[list[str]], file: str) -> list[int]:
        field = self.fields[name]
        if field.type == "names":
            return [place for place, key in enumerate(spellings[0]) if key.rstrip("0123456789") in self._headings[name]]
        candidates = ((key, free) for key in self._headings[name] for free in spellings if key in free)
        single, free = next(candidates, (None, spellings[0]))
        parts = next((parts for parts in self._splits(name) if set(parts) <= set(free)), None)
        if parts and (single is None or single in parts):
            return [free.index(key) for key in parts]
        if not single:
            return []
        place = free.index(single)
        takes_the_first = field.type in ("text", "currency", "id") if self._kind == "statement" else name in MINOR
        if free.count(single) > 1 and not takes_the_first:
            raise Refused(f"{file} has two columns for {name}. Choose by position, as in --map {name}=#{place + 1}.")
        return [place]

    def _missing(self, found: dict[str, list[int]], keys: list[str]) -> list[str]:
        missing = []
        for name, field in self.fields.items():
            if field.required and found.keys().isdisjoint([name, *field.unless]):
                missing.append(name)
        if self._kind == "statement" and found.keys().isdisjoint(["amount", "debit", "credit"]):
            missing.append("amount")
        if self._kind == "transactions":
            # Beside unused columns, one side alone is far likelier a heading we didn't know than all cash.
            sides = {"from_account", "to_account"}
            has_unused = len(set(keys) - {""}) > sum(map(len, found.values()))
            if has_unused or sides.isdisjoint(found):
                missing += sorted(sides - found.keys() - self._maps.keys())
        return missing


def _mapped(column: str, keys: list[str], header: list[str], file: str) -> list[int]:
    positions = {f"#{place + 1}": place for place in range(len(keys))}
    parts = [column] if column in header else _joined(column)
    places = []
    for part in parts:
        if part in positions:
            places.append(positions[part])
        elif part in header:
            places.append(header.index(part))
        elif _key(part) in keys:
            places.append(keys.index(_key(part)))
        else:
            raise Refused(f"{file} has no column {part!r}; it has {listing(filter(None, header), 15)}.")
    return places
