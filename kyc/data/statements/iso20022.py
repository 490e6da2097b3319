"""camt.052, camt.053 and camt.054 statements, and pacs.008 payments, of any version."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from decimal import Decimal
from pathlib import Path
from xml.etree.ElementTree import Element

from kyc.data.importing import values
from kyc.data.statements import fields
from kyc.data.statements.entries import Balance, End, Entry, Event, NotBooked, Reader, Side, reading
from kyc.data.xml_files import child, parts, text_at
from kyc.domain.accounts import is_placeholder
from kyc.errors import Refused
from kyc.text import count

STATEMENTS = ("Stmt", "Rpt", "Ntfctn")
OPENING = ("OPBD", "PRCD")
# ISO's bank transaction codes, by sub-family and then by family.
_SUB_FAMILIES = {"CDPT": "cash", "CWDL": "cash", "XBCW": "cash", "FCDP": "cash", "FCWD": "cash", "BCDP": "cash"}
_SUB_FAMILIES |= {"BCWD": "cash", "STDO": "standing order", "CHRG": "fee", "FEES": "fee", "INTR": "interest"}
_FAMILIES = {"ICDT": "transfer", "RCDT": "transfer", "IRCT": "transfer", "RRCT": "transfer", "CCRD": "card"}
_FAMILIES |= {"MCRD": "card", "IDDT": "direct debit", "RDDT": "direct debit", "ICHQ": "cheque", "RCHQ": "cheque"}


def _money(element: Element | None) -> tuple[Decimal, str | None]:
    if element is None:
        raise ValueError("it has no amount")
    return abs(fields.number(element.text)), fields.currency(element.get("Ccy"))


def _sign(element: Element) -> int:
    """A reversal's indicator already gives the way that the money moved."""
    indicator = text_at(element, "CdtDbtInd")
    if indicator not in ("CRDT", "DBIT"):
        raise ValueError("its CdtDbtInd is neither CRDT nor DBIT")
    return 1 if indicator == "CRDT" else -1


def _time(text: str | None, zone: tzinfo) -> datetime:
    if not text:
        raise ValueError("it has no date")
    return values.moment(re.sub(r"^(\d{4}-\d\d-\d\d)(?=[Z+-])", r"\1T00:00", text), "dmy", zone)


def _account(element: Element | None) -> str | None:
    return text_at(element, "Id", "IBAN") or text_at(element, "Id", "Othr", "Id") or text_at(element, "Id", "BBAN")


def _side(parties: Element | None, role: str) -> Side:
    party = child(parties, role)
    if party is not None and len(party) and party[0].tag in ("Pty", "Agt"):  # since version 7
        party = party[0] if party[0].tag == "Pty" else child(party, "Agt", "FinInstnId")
    country = text_at(party, "PstlAdr", "Ctry") or text_at(party, "CtryOfRes")
    return Side(_account(child(parties, f"{role}Acct")), fields.tidy(text_at(party, "Nm")), country)


def _ultimate_parties(parties: Element | None) -> dict[str, str]:
    names = {
        "ultimate_from_name": _side(parties, "UltmtDbtr").name,
        "ultimate_to_name": _side(parties, "UltmtCdtr").name,
    }
    return {field: name for field, name in names.items() if name}


def _remittance(payment: Element | None) -> str | None:
    remittance = child(payment, "RmtInf")
    if remittance is None:
        return None
    return fields.joined(*(part.text for part in remittance.iter() if part.tag in ("Ustrd", "Ref", "AddtlRmtInf")))


def _reference(*texts: str | None) -> str | None:
    return next((text for text in texts if text and not is_placeholder(text)), None)


class Camt(Reader):
    layout = "camt"

    def __init__(self, path: Path, zone: tzinfo) -> None:
        super().__init__()
        self._path = path
        self._zone = zone
        self._whole_batches = 0

    def events(self) -> Iterator[Event]:
        number = 0
        for element, parent in parts(self._path, {"Ntry", *STATEMENTS}):
            if element.tag == "Ntry":
                number += 1
                with reading(self._path, f"entry {number}"):
                    yield from self._entries(number, element, child(parent, "Acct"))
            elif element.tag in STATEMENTS:
                with reading(self._path, f"a balance before entry {number + 1}"):
                    yield from _balances(element)
                yield End(number, _account(child(element, "Acct")))
        if self._whole_batches:
            batches = count(self._whole_batches, "batch", "batches")
            self.notes.append(f"Kept whole, as the payments listed don't add up to it: {batches}.")

    def _entries(self, number: int, entry: Element, account: Element | None) -> Iterator[Entry | NotBooked]:
        status = text_at(entry, "Sts") or text_at(entry, "Sts", "Cd") or text_at(entry, "Sts", "Prtry") or "BOOK"
        if status != "BOOK":
            yield NotBooked(status)
            return
        amount, currency = _money(entry.find("Amt"))
        dates = (text_at(entry, date, form) for date in ("BookgDt", "ValDt") for form in ("Dt", "DtTm"))
        whole = Entry(
            line=number,
            time=_time(next(filter(None, dates), None), self._zone),
            amount=amount * _sign(entry),
            currency=currency or fields.currency(text_at(account, "Ccy")),
            own=Side(_account(account), fields.tidy(text_at(account, "Ownr", "Nm"))),
            other=Side(),
            reference=fields.tidy(text_at(entry, "AddtlNtryInf")),
            channel=_channel(entry),
            bank_reference=_reference(text_at(entry, "AcctSvcrRef")),
        )
        is_reversal = text_at(entry, "RvslInd") in ("true", "1")
        payments = [payment for details in entry.findall("NtryDtls") for payment in details.findall("TxDtls")]
        if len(payments) <= 1:
            yield _with_details(whole, payments[0], is_reversal) if payments else whole
            return
        shares = [_share(payment, whole) for payment in payments]
        if None not in shares and sum(filter(None, shares)) == whole.amount:
            for payment, share in zip(payments, shares, strict=True):
                yield _with_details(whole._replace(amount=share or Decimal(0)), payment, is_reversal)
            return
        self._whole_batches += 1
        detailed = [_with_details(whole, payment, is_reversal) for payment in payments]
        names = "; ".join(dict.fromkeys(one.other.name for one in detailed if one.other.name))
        reference = fields.joined(whole.reference, names)  # where they are still screened
        texts = [text for one in detailed for text in (one.reference, *one.more.values())]
        yield whole._replace(reference=reference, more=fields.narrative(reference, reference, *texts))


def _share(payment: Element, whole: Entry) -> Decimal | None:
    """A payment's part of its batch, if it gives that in the batch's currency."""
    for tags in (
        ("Amt",),
        ("AmtDtls", "TxAmt", "Amt"),
        ("AmtDtls", "CntrValAmt", "Amt"),
        ("AmtDtls", "InstdAmt", "Amt"),
    ):
        element = child(payment, *tags)
        if element is not None and element.get("Ccy") == whole.currency:
            amount, _ = _money(element)
            return amount * _sign(payment) if text_at(payment, "CdtDbtInd") else amount.copy_sign(whole.amount)
    return None


def _with_details(entry: Entry, payment: Element, is_reversal: bool) -> Entry:
    parties = payment.find("RltdPties")
    debtor, creditor = _side(parties, "Dbtr"), _side(parties, "Cdtr")
    other, near = (debtor, creditor) if entry.amount > 0 else (creditor, debtor)
    # A reversal may keep the roles of the payment that it undoes, and some banks give every party the same role.
    near_is_a_stranger = not _is_holder(near, entry.own) and (near.account or is_reversal)
    if near_is_a_stranger and (not any(other) or _is_holder(other, entry.own)):
        other = near
    if other.account == entry.own.account and other.account:
        other = Side()
    texts = (_remittance(payment), fields.tidy(text_at(payment, "AddtlTxInf")), entry.reference)
    reference = next(filter(None, texts), None)
    return entry._replace(
        other=other,
        reference=reference,
        channel=_channel(payment) or entry.channel,
        more=_ultimate_parties(parties) | fields.narrative(reference, *texts),
    )


def _is_holder(side: Side, holder: Side) -> bool:
    if side.account:
        return side.account == holder.account
    return bool(side.name) and side.name == holder.name


def _channel(element: Element) -> str | None:
    family = child(element, "BkTxCd", "Domn", "Fmly")
    return _SUB_FAMILIES.get(text_at(family, "SubFmlyCd") or "") or _FAMILIES.get(text_at(family, "Cd") or "")


def _balances(statement: Element) -> Iterator[Balance]:
    """A page of a longer statement opens or closes with an interim balance."""
    has_opened = False
    for balance in statement.findall("Bal"):
        code = text_at(balance, "Tp", "CdOrPrtry", "Cd") or text_at(balance, "Tp", "Cd")
        if code not in (*OPENING, "CLBD", "ITBD"):
            continue
        amount, currency = _money(balance.find("Amt"))
        opens = code in OPENING or (code == "ITBD" and not has_opened)
        has_opened |= opens
        yield Balance("opening" if opens else "closing", amount * _sign(balance), currency)


class Pacs008(Reader):
    layout = "pacs.008"
    is_message = True

    def __init__(self, path: Path, zone: tzinfo) -> None:
        super().__init__()
        self._path = path
        self._zone = zone

    def events(self) -> Iterator[Event]:
        number = 0
        for payment, message in parts(self._path, {"CdtTrfTxInf", "FIToFICstmrCdtTrf"}):
            if payment.tag != "CdtTrfTxInf":
                continue
            if not message.tag.startswith(("FIToFICstmrCdtTrf", "pacs.008")):
                raise Refused(
                    f"{self._path.name} holds {message.tag[:40]} messages. Of payments, only pacs.008 is read."
                )
            number += 1
            with reading(self._path, f"payment {number}"):
                yield self._entry(number, payment, message.find("GrpHdr"))

    def _entry(self, number: int, payment: Element, group: Element | None) -> Entry:
        amount, currency = _money(payment.find("IntrBkSttlmAmt"))
        settled = text_at(payment, "IntrBkSttlmDt") or text_at(group, "IntrBkSttlmDt") or text_at(group, "CreDtTm")
        ids = payment.find("PmtId")
        return Entry(
            line=number,
            time=_time(settled, self._zone),
            amount=-amount,
            currency=currency,
            own=_side(payment, "Dbtr"),
            other=_side(payment, "Cdtr"),
            reference=_remittance(payment),
            channel="wire",
            bank_reference=_reference(*(text_at(ids, tag) for tag in ("UETR", "TxId", "EndToEndId", "InstrId"))),
            more=_ultimate_parties(payment),
        )
