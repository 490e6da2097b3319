"""Screening's rules, with no graph."""

import random

import pytest
from faker import Faker

from benchmarks.screening import reordered, with_typo
from kyc.domain.parties import Party
from kyc.domain.screening.entries import Entry, SanctionsList
from kyc.domain.screening.hits import hits_of_party
from kyc.domain.screening.index import Index
from kyc.domain.screening.records import Facts, PartyRecord, is_name
from kyc.domain.screening.signs import signs
from kyc.domain.screening.verdicts import Review, apply_reviews

LIST = SanctionsList(name="x", date="", date_is_published=False, entries=1)
ENTRY = Entry(
    id="E1",
    name="Olga Tarn",
    kind="person",
    births=[("1970-01-01", "1972-12-31")],
    countries=["Cuba"],
    identifiers=["AB 123"],
)


def test_the_index_finds_what_a_full_scan_finds():
    chance, faker = random.Random(2), Faker(["en_US", "de_DE", "ru_RU"])
    faker.seed_instance(2)
    entries = [
        Entry(id=str(n), name=faker.company() if n % 3 else faker.name(), kind="company" if n % 3 else "person")
        for n in range(150)
    ]
    index = Index((SanctionsList(name="x", date="", date_is_published=False, entries=150), entry) for entry in entries)
    found = 0
    for entry in chance.sample(entries, 70):
        query = chance.choice((with_typo, reordered))(entry.name, chance)
        assert index.search(query, None) == index.search(query, None, scan=True), query
        found += bool(index.search(query, None))
    assert found > 55


def hit_of(label="Customer", facts=None):
    record = PartyRecord(label, Party(id="17", name="Olga Tarn"), facts or Facts())
    (found,) = hits_of_party(Index([(LIST, ENTRY)]), record)
    return found


def test_fingerprints_are_those_that_users_have_stored():
    facts = Facts("person", "1971-02-03", "CU", ["Z9", "AB123"])
    assert (ENTRY.fingerprint, hit_of(facts=facts).hit.fingerprint) == ("00502a0d49c0f8ab", "e007b2220312218d")


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (Facts(), []),
        (Facts(birth_date="1972"), [True]),
        (Facts(birth_date="1973-01-01"), [False]),
        (Facts(country="CU"), [True]),
        (Facts(country="Norway"), [False]),
        (Facts(country="Atlantis"), []),
        (Facts(identifiers=["ab123", "other"]), [True]),
        (Facts(kind="company"), [False]),
    ],
)
def test_what_speaks_for_and_against(facts, expected):
    assert [sign.is_for for sign in signs(ENTRY, facts, weak_alias=False)] == expected


@pytest.mark.parametrize(
    ("text", "id", "expected"),
    [
        ("CUST_00001", "CUST_00001", False),
        ("comp_7", "another", False),
        ("4711", "4711", False),
        ("???", "C1", False),
        (None, "C1", False),
        ("3M", "C1", True),
        ("Zorvat", "Zorvat", True),
        ("70315 Corp", "70315 Corp", True),
    ],
)
def test_a_code_is_no_name(text, id, expected):
    assert is_name(text, id) is expected


@pytest.mark.parametrize(
    ("verdict", "label", "id_is_shared", "is_unchanged", "status"),
    [
        ("cleared", "Customer", False, True, "cleared"),
        ("cleared", "Customer", False, False, "open"),
        ("confirmed", "Customer", False, False, "confirmed"),
        ("confirmed", "Owner", False, False, "confirmed"),
        ("confirmed", "Owner", True, True, "open"),
        ("confirmed", None, False, False, "confirmed"),
        ("cleared", None, True, True, "cleared"),
        ("confirmed", None, True, False, "open"),
    ],
)
def test_whose_verdict_stands(verdict, label, id_is_shared, is_unchanged, status):
    found = hit_of("Customer")
    fingerprint = found.hit.fingerprint if is_unchanged else "earlier"
    apply_reviews([found], [Review("17", label, id_is_shared, "E1", fingerprint, verdict, "ana", "2025-01-01", "why")])
    assert found.hit.status == status


def test_the_last_verdict_holds():
    found = hit_of()
    first = Review("17", None, False, "E1", found.hit.fingerprint, "confirmed", "ana", "2025-01-01", "same name")
    apply_reviews([found], [first, first._replace(verdict="cleared", reason="another person")])
    assert (found.hit.status, found.hit.review) == ("cleared", "cleared by ana on 2025-01-01: another person")


def _index_of(*listed):
    about = SanctionsList(name="Test", date="2026-01-01", date_is_published=True, entries=len(listed))
    return Index((about, Entry(id=str(number), **entry)) for number, entry in enumerate(listed))


ON_PAYMENTS = _index_of(
    {"name": "KOVRYGIN, Yuri Petrovich", "kind": "person", "identifiers": ["KB 7712045"]},
    {"name": "SOUTHERN QUARLITE MINING AND EXPLORATION COMPANY (SQMEC)", "kind": "company"},
    {"name": "VELMOND GENERAL TRADING LLC", "kind": "company"},
    {"name": "NATIONAL BANK", "kind": "company"},
    {"name": "SEA LARK XII", "kind": "vessel", "other_numbers": ["9123457"]},
    {"name": "MILLER, Thaddeus", "kind": "person"},
)


@pytest.mark.parametrize(
    ("query", "entry"),
    [
        ("Herr Dr. Juri Kowrygin", "0"),
        ("YURI KOVRYGIN LESNAYA UL 14 MOSCOW RU", "0"),
        ("1/YURI KOVRYGIN 2/PO BOX 9 3/CY/LIMASSOL", "0"),
        ("Kovrygin", "0"),
        ("kb7712045", "0"),
        ("SOUTHERN QUARLITE MINING AND EXPLOR", "1"),
        ("SQMEC", "1"),
        ("Velmond Gen Trdg LLC Deira Dubai", "2"),
        ("M/V Sea Lark 12", "4"),
        ("IMO 9123457", "4"),
        ("Sea Lark 14", None),
        ("National Bank of Greece", None),
        ("National Bank Kuwait", None),
        ("SOUTHERN QUARLITE MINING AND SMELTI", None),
        ("Miller", None),
        ("NOTPROVIDED", None),
    ],
)
def test_names_as_payments_carry_them(query, entry):
    assert [listed.entry.id for listed, _ in ON_PAYMENTS.search(query, None)] == ([entry] if entry else [])


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("WIRE TO VELMOND GENERAL TRADING REF 7 FOR YURI KOVRYGIN", ["2", "0"]),
        ("Transfer to the National Bank for Mr Miller", []),
    ],
)
def test_listed_names_within_a_reference(text, entries):
    assert list(dict.fromkeys(listed.entry.id for listed, _ in ON_PAYMENTS.within(text))) == entries
