import random
import re
from decimal import Decimal

import pytest

from kyc.domain.documents.codes import codes_in, emails_in
from kyc.domain.documents.figures import amounts_in, own_date
from kyc.domain.documents.likeness import OnFile, Tie
from kyc.domain.documents.linking import Found, mentions_in
from kyc.domain.documents.names import Named, NameIndex
from kyc.domain.documents.passages import LONGEST, Document, Section, whole_sentences
from kyc.domain.documents.text import Text
from kyc.schemas import Key


def key(id):
    return Key("Customer", id)


def party(id, name, company=False, **known):
    return OnFile(party=Named(key(id), name, company, []), **known)


BANK = [
    party(
        "C1",
        "Marta Quill",
        born="1980-02-11",
        trade="dentist",
        addresses=["9 Mill Lane, Leeds"],
        phones=["+44 20 7946 0018"],
        ties=[Tie(key("F1"), "ownership")],
        stakes=[(key("F1"), 60)],
    ),
    party("C2", "Jörg Müller", born="1975-05-20"),
    party("C4", "Sam Brown", born="1990-01-01", trade="teacher"),
    party("C5", "Sam Brown", born="1961-06-30", trade="teacher"),
    party("F1", "Northgate Freight Services Ltd", True, country="GB", ties=[Tie(key("C1"), "ownership")]),
    party("F2", "Tulp Bloemen B.V.", True),
]


def read(text):
    document = Document("x", "", "2025-06-01", [Section(text)])
    whole = Text(document.passages, document.date)
    sightings = list(NameIndex(one.party for one in BANK).sightings(whole))
    found = Found(whole, sightings, codes_in(whole.whole), emails_in(whole.whole))
    return {one.entity.id: one for one in mentions_in("D", found, {one.party.key: one for one in BANK})}


@pytest.mark.parametrize(
    ("text", "links", "candidates"),
    [
        ("We met Marta Quill.", "", "C1"),
        ("We met Marta Quill, 45, today.", "C1", ""),
        ("We met Marta Quill, 71, a dentist.", "", "C1"),
        ("QUILL, Marta Anne\nDate of birth: 11/02/1980", "C1", ""),
        ("M. Quill of 9 Mill Lane wrote.", "C1", ""),
        ("Call Marta J. Quill on 020 7946 0018.", "C1", ""),
        ("Joerg Mueller was born on 20 May 1975.", "C2", ""),
        ("Marta Quill, 71, was jailed. The shop at 9 Mill Street closed on 11 February 1980.", "", "C1"),
        ("Sam Brown, a teacher, called.", "", "C4 C5"),
        ("Sam Brown, 63, called.", "C5", ""),
        ("Marta Quill runs Northgate Freight Services.", "C1 F1", ""),
        ("Northgate Freight Services Limited filed late.", "F1", ""),
        ("Northgate Freight Services GmbH filed late.", "", "F1"),
        ("Northgate Freight Services Ltd, registered in Belize, filed late.", "", "F1"),
        ("Invoice from TULP BLOEMEN BV", "F2", ""),
        ("Marta Quill Holdings Ltd is on Sam Brown Road.", "", ""),
        ("It was Marta. Quill pens are sold here.", "", ""),
    ],
)
def test_a_name_is_a_link_only_if_something_else_bears_it_out(text, links, candidates):
    found = read(text)
    assert sorted(id for id in found if found[id].is_link) == links.split()
    assert sorted(id for id in found if not found[id].is_link) == candidates.split()


def test_short_references_carry_a_link_into_later_passages():
    filler = "Nothing else was said of any weight at all. " * 10
    opening = 'Marta Quill signed for Northgate Freight Services Ltd (the "Seller").'
    paragraphs = [opening, "Ms Quill left.", "The Seller paid.", "Ana Quill came.", "Northgate grew."]
    found = read("\n\n".join(f"{paragraph} {filler}" for paragraph in paragraphs))
    assert (found["C1"].passages, found["F1"].passages) == ([1, 2], [1, 3, 5])


@pytest.mark.parametrize(
    ("text", "is_adverse"),
    [
        ("Marta Quill, 45, was charged with fraud.", True),
        ("Marta Quill, 45, denies the allegations.", True),
        ("Marta Quill, 45, pleaded not guilty to bribery.", True),
        ("Marta Quill, 45, appeared in court. She was jailed for two years.", True),
        ("Marta Quill, 45, was acquitted of theft but convicted of fraud.", True),
        ("Marta Quill, 45, defrauded her victims.", True),
        ("Marta Quill, 45, was charged in May. Ms Quill was acquitted in June.", False),
        ("There is no suggestion that Marta Quill, 45, knew of the fraud.", False),
        ("Marta Quill, 45, was a victim of the fraud.", False),
        ("Marta Quill, 45, said that the fraud had shocked the town.", False),
        ("Marta Quill, 45, has no convictions.", False),
        ("Marta Quill, 45, was charged a fee.", False),
        ("Marta Quill, 45, employed Tom Reed. He was convicted.", False),
        ("Marta Quill, 45, is a fraud analyst. Her neighbour was jailed.", False),
        ("Investors lost millions after Marta Quill, 45, was jailed for money laundering.", True),
        ("Ivo Stern was jailed for fraud. The flat is now let to Marta Quill, 45.", False),
    ],
)
def test_a_mention_is_no_accusation(text, is_adverse):
    assert read(text)["C1"].is_adverse is is_adverse


def test_wrongdoing_told_in_plain_words_is_left_for_a_person():
    found = read("Notice of penalty\n\nTo Marta Quill, 45. The importer kept two sets of invoices.")["C1"]
    assert found.bearing == "unread"
    assert read("Marta Quill, 45, of Elm Court, won the prize.")["C1"].bearing == "none"


@pytest.mark.parametrize(
    "text",
    [
        "Marta Quill, 45, who was jailed, claimed there was no evidence.",
        "Marta Quill, 45, was convicted, while her driver was acquitted.",
        "In 2010, Marta Quill, 30, was jailed.",
        "Marta Quill, 12, Harbour Road, was jailed.",
        "Marta Quill, 60, a dentist, was jailed.",
    ],
)
def test_words_alone_clear_nobody(text):
    assert read(text)["C1"].bearing in ("adverse", "unread")


def test_contradictions_of_the_record():
    found = read("Marta Quill, born 3 March 1981, of 9 Mill Lane, holds 85% of Northgate Freight Services Ltd.")
    assert found["C1"].contradictions == [
        "it gives the birth as 3 March 1981, and the record has 1980-02-11",
        "it gives a share of 85% in Northgate Freight Services Ltd, and the record has 60%",
    ]
    assert not read("Marta Quill sold 25% of the shares in Northgate Freight Services Ltd.")["C1"].contradictions


@pytest.mark.parametrize("seed", range(30))
def test_passages_are_exact_pieces_that_lose_no_word(seed):
    pick = random.Random(seed)
    pieces = ["Mr. Quill", "paid.", "It", "rained", "\n", "\n\n", "- item", "x" * 900, "漢字。", "Why?", "1,000.50"]
    text = " ".join(pick.choices(pieces, [9, 9, 9, 30, 3, 1, 1, 0.1, 1, 1, 1], k=pick.randrange(1, 900)))
    passages = Document("x", "", None, [Section(text)]).passages
    assert all(passage.text in text and len(passage.text) <= LONGEST for passage in passages)
    assert re.sub(r"\s", "", "".join(passage.text for passage in passages)) == re.sub(r"\s", "", text)


def test_a_quotation_grows_to_its_whole_sentence():
    text = "It rained. It is not true that Mr. Quill\nowns the firm. So it goes."
    assert whole_sentences(text, "Quill owns the firm") == "It is not true that Mr. Quill owns the firm."
    assert whole_sentences(text, "Quill owns the bank") is None


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Memo\nDate: 4 March 2025\n", "2025-03-04"),
        ("Leeds, March 4th, 2025", "2025-03-04"),
        ("Date of birth: 4 March 1980\nDate: 2025-03-04", "2025-03-04"),
        ("FIN-2021-NTC4 November 18, 2021\n", "2021-11-18"),
        ("1. See “Red Flags,” (September 11, 2014).", None),
        ("She was married on\n4 March 2019 in Leeds.", None),
        ("Date: 03/04/2025", None),
        ("She moved on 4 March 2019.", None),
    ],
)
def test_a_documents_own_date_is_never_guessed(text, day):
    assert own_date(text) == day


def test_amounts_in_either_convention():
    found = amounts_in("$12,480.50, €1.234,56 and £1.2m in 2025, on 2025-03-04, for 25%.")
    assert found == {(Decimal("12480.5"), "$"), (Decimal("1234.56"), "€"), (Decimal(1_200_000), "£")}
    assert {one.amount for one in amounts_in("Ticket 59000, JPY 5,000, USD700 and 12.50") if one.may_be_in("USD")} == {
        700,
        12.5,
    }
