"""The five parties of a SAR that are the institution itself. The numbers are the schema's codes."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from kyc.reports.sar.elements import Batch
from kyc.workspace.institution import Institution, Place

TRANSMITTER, TRANSMITTER_CONTACT, FILER, CONTACT_OFFICE, WHERE_IT_HAPPENED, BRANCH = 35, 37, 30, 8, 34, 46
EIN, TIN, CONTROL_CODE = 2, 4, 28
REGULATORS = {
    "Federal Reserve": 1,
    "FDIC": 2,
    "NCUA": 3,
    "OCC": 4,
    "SEC": 6,
    "IRS": 7,
    "CFTC": 9,
    "FHFA": 13,
    "none": 99,
}
KINDS = {"casino": 1, "depository": 2, "insurance": 3, "MSB": 4, "securities": 5, "lender": 11, "housing GSE": 12}
MAX_BRANCHES = 99
OURS = "the institution's"


def add_party(batch: Batch, parent: Element, role: int) -> Element:
    party = batch.group(parent, "Party")
    batch.value(party, "ActivityPartyTypeCode", role)
    return party


def add_number(batch: Batch, party: Element, number: str, kind: int, what: str) -> None:
    identification = batch.group(party, "PartyIdentification")
    batch.text(identification, "PartyIdentificationNumberText", number, 25, what)
    batch.value(identification, "PartyIdentificationTypeCode", kind)


def add_phone(batch: Batch, party: Element, number: str, what: str) -> None:
    batch.text(batch.group(party, "PhoneNumber"), "PhoneNumberText", number, 16, what)


def add_filer(batch: Batch, activity: Element, bank: Institution, branches: Sequence[str], has_cash: bool) -> None:
    transmitter = add_party(batch, activity, TRANSMITTER)
    _add_name(batch, transmitter, bank.name, f"{OURS} name")
    _add_address(batch, transmitter, bank, f"{OURS} address")
    add_phone(batch, transmitter, bank.phone, f"{OURS} phone")
    add_number(batch, transmitter, bank.tin, TIN, f"{OURS} tin")
    add_number(batch, transmitter, bank.transmitter_control_code, CONTROL_CODE, f"{OURS} transmitter_control_code")
    _add_name(batch, add_party(batch, activity, TRANSMITTER_CONTACT), bank.contact_office, f"{OURS} contact_office")
    _describe(batch, add_party(batch, activity, FILER), bank)
    office = add_party(batch, activity, CONTACT_OFFICE)
    _add_name(batch, office, bank.contact_office, f"{OURS} contact_office")
    add_phone(batch, office, bank.contact_phone, f"{OURS} contact_phone")

    place = add_party(batch, activity, WHERE_IT_HAPPENED)
    if has_cash and not branches:
        batch.lacks("the branch at which the cash was handled")
    elif not branches:
        batch.value(place, "NoBranchActivityInvolvedIndicator", "Y")
    _describe(batch, place, bank)
    for name in branches[:MAX_BRANCHES]:
        branch = add_party(batch, batch.group(place, "PartyAssociation"), BRANCH)
        _add_address(batch, branch, bank.branches.get(name, Place()), f"the address of the {name} branch")


def _describe(batch: Batch, party: Element, bank: Institution) -> None:
    batch.code(party, "PrimaryRegulatorTypeCode", REGULATORS.get(bank.regulator), 99, f"{OURS} regulator")
    _add_name(batch, party, bank.name, f"{OURS} name")
    _add_address(batch, party, bank, f"{OURS} address")
    add_number(batch, party, bank.tin, EIN, f"{OURS} tin")
    kind = batch.group(party, "OrganizationClassificationTypeSubtype")
    batch.code(kind, "OrganizationTypeID", KINDS.get(bank.kind), 999, f"{OURS} kind")


def _add_name(batch: Batch, party: Element, text: str, what: str) -> None:
    name = batch.group(party, "PartyName")
    batch.value(name, "PartyNameTypeCode", "L")
    batch.text(name, "RawPartyFullName", text, 150, what)


def _add_address(batch: Batch, party: Element, place: Place, what: str) -> None:
    address = batch.group(party, "Address")
    batch.text(address, "RawCityText", place.city, 50, what)
    batch.text(address, "RawCountryCodeText", place.country.upper(), 2, what)
    batch.text(address, "RawStateCodeText", place.state.upper(), 3, what)
    batch.text(address, "RawStreetAddress1Text", place.street, 100, what)
    batch.text(address, "RawZIPCode", place.zip, 9, what)
