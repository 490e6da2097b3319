"""The subject of a SAR. What the records lack is marked as unknown, in the schema's own way."""

import re
from xml.etree.ElementTree import Element

from kyc.domain.screening.countries import country_code
from kyc.graph.case_facts import Address
from kyc.reports.case_file import CaseFile
from kyc.reports.sar.elements import Batch
from kyc.reports.sar.filer import EIN, OURS, TIN, add_number, add_party, add_phone

SUBJECT, ACCOUNTS_HELD_AT = 33, 41
SSN, FOREIGN_TIN, PASSPORT, OTHER_DOCUMENT = 1, 9, 6, 999
MOST = 40  # of each kind of detail; the schema takes 99
MAX_ACCOUNTS = 99
# Each part's element, the one that says that it is unknown, and its length.
_ADDRESS = {
    "city": ("RawCityText", "CityUnknownIndicator", 50),
    "country": ("RawCountryCodeText", "CountryCodeUnknownIndicator", 2),
    "state": ("RawStateCodeText", "StateCodeUnknownIndicator", 3),
    "street": ("RawStreetAddress1Text", "StreetAddressUnknownIndicator", 100),
    "ZIP code": ("RawZIPCode", "ZIPCodeUnknownIndicator", 9),
}
_BIRTH = re.compile(r"((?:19|20)\d\d)(?:-(\d\d))?(?:-(\d\d))?")


def add_subject(batch: Batch, activity: Element, file: CaseFile) -> None:
    party = add_party(batch, activity, SUBJECT)
    if file.is_a_company:
        batch.value(party, "PartyAsEntityOrganizationIndicator", "Y")
    else:
        _add_birth(batch, party, file)
    _add_name(batch, party, file)
    for address in file.facts.addresses[:MOST] or [Address(text="")]:
        _add_address(batch, party, address)
    for phone in file.identifiers("phone")[:MOST]:
        digits = re.sub(r"\D", "", re.split("[a-zA-Z]", phone.value)[0])  # without an extension
        add_phone(batch, party, digits, "the subject's phone")
    _add_documents(batch, party, file)
    if file.business:
        business = batch.group(party, "PartyOccupationBusiness")
        batch.text(business, "OccupationBusinessText", file.business, 50, "the subject's occupation")
    for email in file.identifiers("email")[:MOST]:
        electronic = batch.group(party, "ElectronicAddress")
        batch.text(electronic, "ElectronicAddressText", email.value, 517, "the subject's email")
        batch.value(electronic, "ElectronicAddressTypeCode", "E")
    if file.profile:
        association = batch.group(party, "PartyAssociation")
        batch.value(association, "CustomerIndicator", "Y")
        batch.text(
            association, "SubjectRelationshipFinancialInstitutionTINText", file.institution.tin, 25, f"{OURS} tin"
        )
    _add_accounts(batch, party, file)


def _add_birth(batch: Batch, party: Element, file: CaseFile) -> None:
    born = _BIRTH.fullmatch((file.profile and file.profile.birth_date) or "")
    if born:
        batch.value(party, "IndividualBirthDateText", "".join(born.groups("00")))
    else:
        batch.value(party, "BirthDateUnknownIndicator", "Y")
        batch.lacks("the subject's date of birth")


def _add_name(batch: Batch, party: Element, file: CaseFile) -> None:
    last, first = (file.profile and file.profile.known_name) or "", ""
    if not file.is_a_company:
        last, first = _family_and_given(last)
    name = batch.group(party, "PartyName")
    if not last:
        batch.value(name, "EntityLastNameUnknownIndicator", "Y")
        batch.lacks("the subject's name")
    if not (first or file.is_a_company):
        batch.value(name, "FirstNameUnknownIndicator", "Y")
    batch.value(name, "PartyNameTypeCode", "L")
    if last:
        batch.text(name, "RawEntityIndividualLastName", last, 150, "the subject's name")
    if first:
        batch.text(name, "RawIndividualFirstName", first, 35, "the subject's first name")
    if first and " " in first and "," not in file.name:
        batch.lacks("a check of which part of the subject's name is the family name")


def _family_and_given(name: str) -> tuple[str, str]:
    """Before the comma in "LOPEZ, Maria"; else the last word."""
    family, comma, given = name.partition(",")
    if not comma:
        given, _, family = name.strip().rpartition(" ")
    return family.strip(), given.strip()


def _add_address(batch: Batch, party: Element, address: Address) -> None:
    parts = {
        "city": address.city,
        "country": country_code(address.country or ""),
        "state": address.state if address.state and len(address.state) <= 3 else None,
        "street": address.text.removesuffix(f", {address.city}"),
        "ZIP code": address.zip and re.sub(r"[\s-]", "", address.zip),
    }
    names = {}
    for part, (known, unknown, _) in _ADDRESS.items():
        names[known if parts[part] else unknown] = part
    element = batch.group(party, "Address")
    for name, part in sorted(names.items()):  # the schema's order is the alphabet's
        if parts[part]:
            batch.text(element, name, parts[part], _ADDRESS[part][2], f"the subject's {part}")
        else:
            batch.value(element, name, "Y")
            batch.lacks(f"the subject's {part}")


def _add_documents(batch: Batch, party: Element, file: CaseFile) -> None:
    passport = file.on_file("passport", "passport_number", "passport_no")
    documents = file.identifiers("document")[:MOST]
    if passport:
        add_number(batch, party, passport, PASSPORT, "the subject's passport")
    for document in documents:
        identification = batch.group(party, "PartyIdentification")
        batch.value(identification, "OtherPartyIdentificationTypeText", "Identity document on file")
        batch.text(identification, "PartyIdentificationNumberText", document.value, 25, "the subject's document")
        batch.value(identification, "PartyIdentificationTypeCode", OTHER_DOCUMENT)
        batch.lacks("the kind and issuer of the subject's identity document")
    if not (passport or documents):
        batch.value(batch.group(party, "PartyIdentification"), "IdentificationPresentUnknownIndicator", "Y")
    tax_number = file.on_file("ssn", "ein", "tin", "tax_id", "tax_number")
    if not tax_number:
        batch.value(batch.group(party, "PartyIdentification"), "TINUnknownIndicator", "Y")
        batch.lacks("the subject's tax number")
        return
    kind = EIN if file.is_a_company else SSN
    if not file.on_file("ssn", "ein") and country_code((file.profile and file.profile.country) or "US") != "US":
        kind = FOREIGN_TIN
    add_number(batch, party, re.sub(r"[\s-]", "", tax_number), kind, "the subject's tax number")


def _add_accounts(batch: Batch, party: Element, file: CaseFile) -> None:
    """Those that the activity touched; if it has no payments, all."""
    touched = {end for payment in file.involved.payments for end in (payment.from_account, payment.to_account)}
    accounts = [account for account in file.facts.accounts if account in touched] or file.facts.accounts
    if not accounts:
        return
    if len(accounts) > MAX_ACCOUNTS:
        batch.lacks(f"the subject's accounts beyond the first {MAX_ACCOUNTS}")
    association = batch.group(party, "PartyAccountAssociation")
    batch.value(association, "PartyAccountAssociationTypeCode", 7)
    holder = add_party(batch, association, ACCOUNTS_HELD_AT)
    add_number(batch, holder, file.institution.tin, TIN, f"{OURS} tin")
    for id in accounts[:MAX_ACCOUNTS]:
        account = batch.group(holder, "Account")
        batch.text(account, "AccountNumberText", id, 40, "an account number")
        batch.value(batch.group(account, "PartyAccountAssociation"), "PartyAccountAssociationTypeCode", 5)
