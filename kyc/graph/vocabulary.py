"""The labels and relationships of the data. Only these names are ever spliced into Cypher."""

from typing import NamedTuple


class IdentifierKind(NamedTuple):
    label: str
    relationship: str


IDENTIFIERS = {
    "address": IdentifierKind("Address", "LIVES_AT"),
    "device": IdentifierKind("Device", "USES_DEVICE"),
    "ip": IdentifierKind("IP_Address", "USES_IP"),
    "card": IdentifierKind("Payment_Method", "HAS_METHOD"),
    "phone": IdentifierKind("Phone", "HAS_PHONE"),
    "email": IdentifierKind("Email", "HAS_EMAIL"),
    "document": IdentifierKind("Document", "HAS_DOCUMENT"),
}

# A company that banks here carries two labels, and goes by the one listed first. An Owner holds a stake
# but is no customer, and isn't known to be a company.
ENTITY_LABELS = (
    "Customer",
    "Company",
    "Owner",
    "Account",
    "Transaction",
    *(kind.label for kind in IDENTIFIERS.values()),
)
DATA_LABELS = (*ENTITY_LABELS, "Rate", "CountryRisk", "KycImportedAlert", "KycOutcome")
DATA_RELATIONSHIPS = (
    *("OWNS", "FROM", "TO", "EMPLOYED_BY", "HAS_STAKE_IN", "ASSOCIATED_WITH"),
    *(kind.relationship for kind in IDENTIFIERS.values()),
)
# What analysts add. Regenerating would leave it pointing at other people.
WORK_LABELS = ("Memory", "Case", "KycReview", "KycEvidence")
DOCUMENT_LABELS = ("KycMention", "KycPassage", "KycDocument", "KycMediaSearch")
MEMORY_LINKS = {"Customer": "FOR_CUSTOMER", "Account": "FOR_ACCOUNT", "Transaction": "FOR_TRANSACTION"}
WORK_LINKS = (*MEMORY_LINKS.values(), "FOR_ENTITY", "SUPERSEDES", "CASE_OF", "KYC_TOUCHED", "KYC_EVIDENCE")

# Not every name that begins so: a bank has columns such as kyc_status.
_OWN_PROPERTIES = frozenset(
    {"kyc_source", "kyc_line", "kyc_name", "kyc_imports", "kyc_claims", "kyc_sightings", "kyc_awaited", "kyc_lock"}
    | {"kyc_embedding", "kyc_unembedded", "kyc_evidence", "kyc_facts", "kyc_mention", "kyc_verdict"}
)

GENERATED = "generated"  # `kyc_source` on every node of the synthetic bank; imports put their file's name there


def memory_link(label: str) -> str:
    return MEMORY_LINKS.get(label, "FOR_ENTITY")


def is_bookkeeping(name: str) -> bool:
    """Whether a label, relationship or property is the product's own and no part of the data."""
    return name.startswith(("Kyc", "KYC_")) or name in _OWN_PROPERTIES


def main_label(labels: list[str]) -> str:
    return next((label for label in ENTITY_LABELS if label in labels), labels[0] if labels else "Node")
