"""What speaks for and against a name in a text being that of a party on the bank's books."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from kyc.domain.documents.figures import WrittenDate, amounts_in, dates_in
from kyc.domain.documents.names import Named
from kyc.domain.documents.passages import Span
from kyc.domain.documents.text import Text, forms_of
from kyc.domain.screening.countries import country_code
from kyc.schemas import Key
from kyc.text import quoted, stems

# A link takes TELLING in all. DECISIVE outweighs a detail that differs, which is then a contradiction.
DECISIVE, TELLING, SLIGHT = 4, 2, 1
NEAR = 160  # characters on each side of a name in which a text describes its bearer
PHONE_DIGITS = 8  # from the end, so that a country code or a leading zero doesn't matter
ROUND = 500  # a multiple of this is anyone's amount

_BORN = re.compile(r"(?i)\b(?:born|birth|dob|d\.o\.b|geboren|geb\.|née? le)\b[^\d\n]{0,20}")
_AGE_AFTER = re.compile(
    r"(?:, | \()(?:aged? |now |who is |an? )?(\d\d)(?:[,.)](?!\d)"
    r"(?! (?:[A-Z]\w+ ){1,2}(?:Road|Street|Lane|Avenue|Rd|St)\b)"
    r"|[ -]years?[ -]old| years of age)|,? aged (\d\d)\b"
)
_AGE_BEFORE = re.compile(r"\b(\d\d)-year-old(?: [\w-]+){0,4},? $")
_A_NAME = re.compile(
    r"\b[A-Z][a-z]+ [A-Z][a-z]+\b(?![ \w]*[:|])|\b(?:wife|husband|son|daughter|brother|sister|mother|father)\b"
)
_ANY_TRADE = set(
    stems("manager director owner officer worker assistant business company retired self employed services and of")
)
_REGISTERED = re.compile(
    r"\.?,? \(?(?:(?:a|an|was|is|which|company|firm) ){0,3}(?:incorporated|registered|formed) in (?:the )?"
    r"([A-Z][a-z]+(?: [A-Z][a-z]+){0,2})"
)
_PHONE = re.compile(r"\d[\d ().-]{6,20}\d")


class Tie(NamedTuple):
    key: Key
    way: str  # ownership, employment, an address, or payments


class OnFile(BaseModel):
    """What the bank has on a party that a text could repeat."""

    party: Named
    born: str | None = None
    country: str | None = None
    trade: str | None = None
    accounts: list[str] = []
    emails: list[str] = []
    phones: list[str] = []
    addresses: list[str] = []
    papers: list[str] = []  # numbers of identity documents
    ties: list[Tie] = []
    stakes: list[tuple[Key, float]] = []  # percent of each company
    amounts: set[Decimal] = set()  # of their payments


class Sign(NamedTuple):
    words: str
    weight: int  # below zero if it speaks against


class Comparison:
    def __init__(self, text: Text, codes: Collection[str], emails: Collection[str]) -> None:
        self._text = text
        self._codes = codes
        self._emails = emails

    def signs(self, known: OnFile, spans: Sequence[Span]) -> list[Sign]:
        """`spans` are where the text has the name."""
        signs = [*self._numbers(known), *self._address(known, spans), *self._sums(known)]
        if trade := self._trade(known, spans):
            signs.append(trade)
        if known.born and not known.party.is_company:
            signs += self._birth(known.born[:10], spans)
        if known.party.is_company:
            signs += self._registration(country_code(known.country or ""), spans)
        return list(dict.fromkeys(signs))

    def _numbers(self, known: OnFile) -> Iterator[Sign]:
        if known.party.key.id in self._codes:
            yield Sign(f"it gives the id {known.party.key.id}", DECISIVE)
        for account in known.accounts:
            if account in self._codes:
                yield Sign(f"it gives their account {account}", DECISIVE)
            elif account[-4:] in self._account_endings:
                yield Sign(f"it gives an account that ends in {account[-4:]}, as theirs does", TELLING)
        if any(email.casefold() in self._emails for email in known.emails):
            yield Sign("it gives their e-mail address", DECISIVE)
        if any(re.sub(r"\D", "", phone)[-PHONE_DIGITS:] in self._phones for phone in known.phones):
            yield Sign("it gives their phone number", DECISIVE)
        if any(spelling in self._codes for paper in known.papers for spelling in _spellings(paper)):
            yield Sign("it gives the number of their papers", DECISIVE)

    def _address(self, known: OnFile, spans: Sequence[Span]) -> Iterator[Sign]:
        for address in known.addresses:
            parts = [[form for form in forms_of(part) if form.isalpha()] for part in address.split(",")]
            if any(map(self._has_street, _number_and_street(address))):
                yield Sign("it gives their address", DECISIVE)
            elif any(len("".join(part)) > 3 and self._is_near(part, spans) for part in parts):
                yield Sign("it gives their street or town", SLIGHT)

    def _has_street(self, forms: list[str]) -> bool:
        """Its last word may be shortened, as "Lane" is to "Ln", but 9 Mill Street is not 9 Mill Lane."""
        words = self._text.words
        if len(forms) < 3:
            return bool(self._text.runs(forms))
        following = (words[at + len(forms) - 1 : at + len(forms)] for at in self._text.runs(forms[:-1]))
        return any(word.form[:1] == forms[-1][:1] for found in following for word in found)

    def _is_near(self, forms: list[str], spans: Sequence[Span]) -> bool:
        starts = [self._text.words[place].start for place in self._text.runs(forms)]
        return any(0 < start - span.end < NEAR or 0 < span.start - start < NEAR for start in starts for span in spans)

    def _trade(self, known: OnFile, spans: Sequence[Span]) -> Sign | None:
        slight = None
        wanted = set(stems(known.trade or "")) - _ANY_TRADE - set(stems(known.party.name))
        whole = self._text.whole
        for span in spans if wanted else ():
            around = set(stems(whole[max(0, span.start - NEAR) : span.end + NEAR]))
            if wanted <= around:
                return Sign(f"it gives their trade, {quoted(known.trade or '')}", TELLING)
            if wanted & around:
                slight = Sign(f"it has a word of their trade, {quoted(known.trade or '')}", SLIGHT)
        return slight

    def _registration(self, home: str | None, spans: Sequence[Span]) -> Iterator[Sign]:
        for span in spans if home else ():
            found = _REGISTERED.match(self._text.whole, span.end)
            stated = country_code(found[1]) if found else None
            if found and stated and stated != home:
                yield Sign(f"it has the company registered in {found[1]}, and the record has {home}", -DECISIVE)

    def _sums(self, known: OnFile) -> Iterator[Sign]:
        if any(amount > ROUND and amount % ROUND for amount in self._amounts & known.amounts):
            yield Sign("it gives the amount of one of their payments", TELLING)

    def _birth(self, born: str, spans: Sequence[Span]) -> Iterator[Sign]:
        if any(born in written.readings and self._is_of_a_birth(written, spans) for written in self._dates):
            yield Sign("it gives their date of birth", DECISIVE)
            return
        for span in spans:
            if stated := self._stated_birth(span):
                if any(born.startswith(reading) for reading in stated.readings):
                    yield Sign(f"it gives their birth as {stated.text}", TELLING)
                else:
                    yield Sign(f"it gives the birth as {stated.text}, and the record has {born}", -DECISIVE)
            elif (age := self._stated_age(span)) and born[:4].isdigit():
                yield from self._age(age, born, span)

    def _is_of_a_birth(self, written: WrittenDate, spans: Sequence[Span]) -> bool:
        """It is called one, or stands straight after the name, as in a table."""
        is_called_one = _BORN.search(self._text.whole[max(0, written.start - 40) : written.start])
        return bool(is_called_one) or any(0 <= written.start - span.end < NEAR // 4 for span in spans)

    def _stated_birth(self, name: Span) -> WrittenDate | None:
        whole = self._text.whole
        cue = _BORN.search(whole, name.end, name.end + NEAR)
        if not cue or _A_NAME.search(whole[name.end : cue.start()]):  # it is another's
            return None
        following = whole[cue.start() : cue.end() + 20]
        for written in dates_in(following):
            if written.start <= len(cue[0]):
                return written
        year = re.match(r"(?:19|20)\d\d\b", whole[cue.end() : cue.end() + 5])
        return WrittenDate(cue.end(), cue.end() + 4, year[0], [year[0]]) if year else None

    def _stated_age(self, name: Span) -> int | None:
        whole = self._text.whole
        found = _AGE_AFTER.match(whole, name.end) or _AGE_BEFORE.search(whole[max(0, name.start - 60) : name.start])
        return int(found[found.lastindex or 1]) if found else None

    def _age(self, age: int, born: str, name: Span) -> Iterator[Sign]:
        """Without a date of its own, a text is taken to be of the last year that it mentions."""
        year = (self._text.date or self._last_year)[:4]
        opening = self._text.whole[self._text.sentences[self._text.sentence_at(name.start)].start : name.start]
        if not year and age > datetime.now(UTC).year - int(born[:4]) + 2:  # older than they have ever been
            yield Sign(f"it gives the age as {age}, and the record has a birth on {born}", -DECISIVE)
        if not year or set(re.findall(r"\b(?:19|20)\d\d\b", opening)) - {year}:  # "In 2010, Marta Quill, 30"
            return
        apart = int(year) - int(born[:4]) - age
        is_before_birthday = (self._text.date or "")[5:] < born[5:]
        fitting = [int(is_before_birthday)] if self._text.date else [0, 1]
        if apart in fitting:
            yield Sign(f"the age of {age} fits", TELLING)
        elif abs(apart) > 2:
            yield Sign(f"it gives the age as {age} in {year}, and the record has a birth on {born}", -DECISIVE)

    @cached_property
    def _dates(self) -> list[WrittenDate]:
        return list(dates_in(self._text.whole))

    @cached_property
    def _last_year(self) -> str:
        return max((reading[:4] for written in self._dates for reading in written.readings), default="")

    @cached_property
    def _amounts(self) -> set[Decimal]:
        return {written.amount for written in amounts_in(self._text.whole)}

    @cached_property
    def _phones(self) -> set[str]:
        return {re.sub(r"\D", "", number)[-PHONE_DIGITS:] for number in _PHONE.findall(self._text.whole)}

    @cached_property
    def _account_endings(self) -> set[str]:
        return set(re.findall(r"(?i)(?:\bend(?:ing|s)(?: in| with)?\s|[*x•…]{2} ?)(\d{4})\b", self._text.whole))


def _spellings(paper: str) -> set[str]:
    """A record may put the kind of paper before its number."""
    parts = [paper, *re.split(r"[\s:]+", paper), paper.rpartition("-")[2]]
    numbers = [part for part in parts if sum(map(str.isdigit, part)) >= 5]
    return {*numbers, *(re.sub(r"[\s-]", "", number).upper() for number in numbers)}


def _number_and_street(address: str) -> Iterator[list[str]]:
    """ "14 Mill" of 14 Mill Lane, and "Damstraat 7". A flat's number or a postcode tells nothing."""
    for part in address.split(",")[:2]:
        forms = forms_of(part)
        if len(forms) < 2 or forms[0] in ("flat", "apt", "apartment", "unit", "suite", "floor", "po"):
            continue
        if forms[0][0].isdigit() and (part == address.split(",")[0] or len(forms) > 2):
            yield forms[:4]
        elif forms[-1][0].isdigit() and part == address.split(",")[0]:
            yield forms[-2:]
