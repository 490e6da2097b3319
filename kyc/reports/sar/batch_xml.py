"""One SAR as FinCEN's batch XML, after schema 1.2."""

import math
from xml.etree.ElementTree import Element

from kyc.reports.case_file import CaseFile
from kyc.reports.matters import Matter, MatterKind
from kyc.reports.phrases import GAP, days_of
from kyc.reports.sar.elements import Batch
from kyc.reports.sar.filer import add_filer
from kyc.reports.sar.suspect import add_subject
from kyc.reports.wording.movements import branches_of
from kyc.reports.wording.subject import in_dollars

BLOCK = 4000  # characters of narrative
# The schema's subtypes of activity. The first digit is the type.
BELOW_CTR = 114
SAME_IDENTITIES = 402
WIRES, MULTIPLE_ACCOUNTS, OUT_OF_PATTERN, SOURCE_OF_FUNDS, FUNNEL = 805, 807, 812, 821, 824
MULTIPLE_LOCATIONS, WORKING_TOGETHER, NO_PURPOSE, RISKY_COUNTRY, OTHER = 910, 911, 925, 928, 9999
SUBTYPES: dict[MatterKind, tuple[int, ...]] = {
    "ring": (WIRES, WORKING_TOGETHER, NO_PURPOSE),
    "chain": (WIRES, WORKING_TOGETHER),
    "stack": (WIRES, WORKING_TOGETHER),
    "bipartite": (WIRES, WORKING_TOGETHER),
    "scatter_gather": (WIRES, WORKING_TOGETHER),
    "gather_scatter": (FUNNEL, OUT_OF_PATTERN),
    "fan_in": (FUNNEL, OUT_OF_PATTERN),
    "fan_out": (WIRES, OUT_OF_PATTERN),
    "structuring": (BELOW_CTR,),
    "pass_through": (SOURCE_OF_FUNDS, NO_PURPOSE),
    "dormant_reactivation": (OUT_OF_PATTERN,),
    "shared_identity": (SAME_IDENTITIES,),
    "large_cash": (SOURCE_OF_FUNDS,),
    "profile_deviation": (OUT_OF_PATTERN,),
    "high_risk_country": (RISKY_COUNTRY,),
    "listed_subject": (OTHER,),
    "listed_counterparty": (OTHER,),
}


def batch_xml(file: CaseFile, narrative: str, attachment_name: str | None) -> tuple[str, list[str]]:
    """The XML, and what a person must still fill in."""
    batch = Batch()
    batch.value(batch.root, "FormTypeCode", "SARX")
    activity = batch.group(batch.root, "Activity")
    batch.value(activity, "FilingDateText", _day(file.today))
    batch.value(batch.group(activity, "ActivityAssociation"), "InitialReportIndicator", "Y")
    if attachment_name:
        support = batch.group(activity, "ActivitySupportDocument")
        batch.text(support, "OriginalAttachmentFileName", attachment_name, 150, "the attachment's name")
    payments = file.involved.payments
    has_cash = any(payment.channel == "cash" for payment in payments)
    add_filer(batch, activity, file.institution, branches_of(payments), has_cash)
    add_subject(batch, activity, file)
    if any(len(one.principal_customers) > 1 for matter in file.reported for one in matter.findings):
        batch.lacks("any of the other participants who should be subjects too")
    amount = _add_suspicion(batch, batch.group(activity, "SuspiciousActivity"), file)
    text = narrative.rstrip()
    for number, start in enumerate(range(0, len(text), BLOCK), 1):
        block = batch.group(activity, "ActivityNarrativeInformation")
        batch.value(block, "ActivityNarrativeSequenceNumber", number)
        batch.value(block, "ActivityNarrativeText", text[start : start + BLOCK])
    if GAP in text or "[Not ready to file" in text:
        batch.lacks("the parts of the narrative in square brackets")
    attachments = "1" if attachment_name else "0"
    batch.root.attrib.update(TotalAmount=str(amount), PartyCount="1", ActivityCount="1")
    batch.root.attrib.update(ActivityAttachmentCount=attachments, AttachmentCount=attachments)
    return batch.written(), list(batch.missing)


def _day(day: str) -> str:
    return day[:10].replace("-", "")


def _add_suspicion(batch: Batch, element: Element, file: CaseFile) -> int:
    """Returns the amount, in whole dollars rounded up."""
    worth = in_dollars(file)
    if file.reported and not any(matter.payments for matter in file.reported):
        batch.value(element, "NoAmountInvolvedIndicator", "Y")
    elif worth is None:
        batch.value(element, "AmountUnknownIndicator", "Y")
        batch.lacks("the amount in US dollars")
    days = [_day(day) for day in days_of(file.involved.payments) if day.startswith(("19", "20"))]
    dealt_on = [day for day in days_of(file.facts.payments) if day.startswith(("19", "20"))]
    stand_in = _day(dealt_on[0] if dealt_on else file.case.steps[0].time)
    batch.code(element, "SuspiciousActivityFromDateText", days[0] if days else None, stand_in, "the activity's dates")
    if len(days) > 1:
        batch.value(element, "SuspiciousActivityToDateText", days[-1])
    amount = math.ceil(worth or 0)
    if worth is not None:
        batch.value(element, "TotalSuspiciousAmountText", amount)
    subtypes = sorted({subtype for matter in file.reported for subtype in _subtypes(matter)})
    for subtype in subtypes or [OTHER]:
        classification = batch.group(element, "SuspiciousActivityClassification")
        if subtype == OTHER:
            other = "Possible sanctions violation" if subtypes else None
            batch.text(classification, "OtherSuspiciousActivityTypeText", other, 50, "the kind of activity")
        batch.value(classification, "SuspiciousActivitySubtypeID", subtype)
        batch.value(classification, "SuspiciousActivityTypeID", str(subtype)[0])
    return amount


def _subtypes(matter: Matter) -> list[int]:
    subtypes = list(SUBTYPES[matter.kind])
    if matter.kind == "structuring" and len(matter.findings[0].principal_accounts) > 1:
        subtypes.append(MULTIPLE_ACCOUNTS)
    if matter.kind == "structuring" and len(branches_of(matter.payments)) > 1:
        subtypes.append(MULTIPLE_LOCATIONS)
    return subtypes
