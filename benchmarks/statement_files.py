"""Invented entries, written as a statement in each format. The tests use them too."""

import random
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple
from xml.sax.saxutils import escape

OPENING = Decimal("1000.00")


class Line(NamedTuple):
    day: date
    amount: Decimal  # negative for money out
    name: str
    account: str
    reference: str
    id: str


def invented_lines(number: int, seed: int = 1, names: int = 500) -> list[Line]:
    chance = random.Random(seed)
    lines = []
    for place in range(number):
        party = chance.randrange(names)
        amount = Decimal(chance.randrange(100, 10**6) * chance.choice((-1, 1))).scaleb(-2)
        day = date(2025, 1, 13) + timedelta(days=place * 300 // number)
        lines.append(Line(day, amount, f"Firm {party} & Sons", f"DE89{party:018}", f"Invoice {place}", f"B{place}"))
    return lines


def _closing(lines: Sequence[Line]) -> Decimal:
    return OPENING + sum(line.amount for line in lines)


def csv(account: str, lines: Sequence[Line]) -> Iterator[str]:
    yield f"Account number:,{account}\n\nDate,Counterparty,Counterparty IBAN,Description,Amount (EUR),Balance\n"
    balance = OPENING
    for line in lines:
        balance += line.amount
        yield f"{line.day},{line.name},{line.account},{line.reference},{line.amount},{balance}\n"


def camt(account: str, lines: Sequence[Line]) -> Iterator[str]:
    def money(amount: Decimal) -> str:
        return f'<Amt Ccy="EUR">{abs(amount)}</Amt><CdtDbtInd>{"DBIT" if amount < 0 else "CRDT"}</CdtDbtInd>'

    yield '<?xml version="1.0"?>\n<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt>'
    yield f"<Stmt><Acct><Id><IBAN>{account}</IBAN></Id></Acct>"
    for code, balance in (("OPBD", OPENING), ("CLBD", _closing(lines))):
        yield f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{money(balance)}</Bal>"
    for line in lines:
        role = "Cdtr" if line.amount < 0 else "Dbtr"
        yield (
            f"<Ntry>{money(line.amount)}<Sts>BOOK</Sts><BookgDt><Dt>{line.day}</Dt></BookgDt>"
            f"<AcctSvcrRef>{line.id}</AcctSvcrRef><NtryDtls><TxDtls><RltdPties>"
            f"<{role}><Nm>{escape(line.name)}</Nm></{role}><{role}Acct><Id><IBAN>{line.account}</IBAN></Id></{role}Acct>"
            f"</RltdPties><RmtInf><Ustrd>{line.reference}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>\n"
        )
    yield "</Stmt></BkToCstmrStmt></Document>\n"


def mt940(account: str, lines: Sequence[Line]) -> Iterator[str]:
    def mark(amount: Decimal) -> str:
        return "D" if amount < 0 else "C"

    def figure(amount: Decimal) -> str:
        return str(abs(amount)).replace(".", ",")

    yield f":20:1\n:25:{account}\n:28C:1\n:60F:C250101EUR{figure(OPENING)}\n"
    for line in lines:
        yield f":61:{line.day:%y%m%d%m%d}{mark(line.amount)}{figure(line.amount)}NTRFNONREF//{line.id}\n"
        yield f":86:166?00GUTSCHRIFT?20SVWZ+{line.reference}?31{line.account}\n?32{line.name}\n"
    yield f":62F:{mark(_closing(lines))}251231EUR{figure(_closing(lines))}\n-\n"


def bai2(account: str, lines: Sequence[Line]) -> Iterator[str]:
    yield "01,1,2,251231,0100,1,,,2/\n"
    day = None
    for line in lines:
        if line.day != day:
            yield "49,0,0/\n98,0,1,0/\n" if day else ""
            yield f"02,2,1,1,{line.day:%y%m%d},,EUR,2/\n03,{account},EUR/\n"
            day = line.day
        code, tag = (495, "BNF") if line.amount < 0 else (195, "ORG")
        yield f"16,{code},{int(abs(line.amount) * 100)},Z,{line.id},,{line.reference}\n88,{tag}={line.name}\n"
    yield "49,0,0/\n98,0,1,0/\n99,0,1,0/\n"


def ofx(account: str, lines: Sequence[Line]) -> Iterator[str]:
    yield f"OFXHEADER:100\nCHARSET:1252\n\n<OFX><STMTRS><CURDEF>EUR<BANKACCTFROM><ACCTID>{account}</BANKACCTFROM>"
    yield "<BANKTRANLIST>"
    for line in lines:
        yield (
            f"<STMTTRN><TRNTYPE>XFER<DTPOSTED>{line.day:%Y%m%d}<TRNAMT>{line.amount}<FITID>{line.id}"
            f"<NAME>{escape(line.name)}<MEMO>{line.reference}</STMTTRN>"
        )
    yield "</BANKTRANLIST></STMTRS></OFX>"


def mt103(account: str, lines: Sequence[Line]) -> Iterator[str]:
    for line in lines:
        ends = [f"/{account}\nThe Holder", f"/{line.account}\n{line.name}"]
        payer, payee = ends if line.amount < 0 else ends[::-1]
        settled = f"{line.day:%y%m%d}EUR{str(abs(line.amount)).replace('.', ',')}"
        yield "{1:F01AAAABBCCAXXX0000000000}{2:I103BBBBCCDDXXXXN}{4:\n"
        yield f":20:{line.id}\n:32A:{settled}\n:50K:{payer}\n:59:{payee}\n:70:{line.reference}\n-}}\n"


def pacs008(account: str, lines: Sequence[Line]) -> Iterator[str]:
    yield '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:pacs.008.001.08"><FIToFICstmrCdtTrf><GrpHdr/>'
    for line in lines:
        ends = [("The Holder", account), (escape(line.name), line.account)]
        yield f"<CdtTrfTxInf><PmtId><TxId>{line.id}</TxId></PmtId><IntrBkSttlmDt>{line.day}</IntrBkSttlmDt>"
        yield f'<IntrBkSttlmAmt Ccy="EUR">{abs(line.amount)}</IntrBkSttlmAmt>'
        for role, (name, iban) in zip(("Dbtr", "Cdtr"), ends if line.amount < 0 else ends[::-1], strict=True):
            yield f"<{role}><Nm>{name}</Nm></{role}><{role}Acct><Id><IBAN>{iban}</IBAN></Id></{role}Acct>"
        yield f"<RmtInf><Ustrd>{line.reference}</Ustrd></RmtInf></CdtTrfTxInf>\n"
    yield "</FIToFICstmrCdtTrf></Document>"


WRITERS: dict[str, Callable[[str, Sequence[Line]], Iterator[str]]] = {
    writer.__name__: writer for writer in (csv, camt, mt940, bai2, ofx, mt103, pacs008)
}
