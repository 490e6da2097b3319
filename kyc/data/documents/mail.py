"""An e-mail's text, in which each quoted message keeps its own date, and its attachments."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart
from typing import NamedTuple

from kyc.data.documents import web_page
from kyc.domain.documents.figures import dates_in, only_day
from kyc.domain.documents.passages import UNDATED, Document, Section
from kyc.errors import Refused

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_QUOTED = re.compile(r"(?m)^[> ]*(?:On .{5,200}(?:\n.{0,100})?wrote:|From: .*\n[> ]*(?:Sent|Date): .*)")


class Attachment(NamedTuple):
    name: str
    content: bytes


def read(name: str, content: bytes) -> tuple[Document, list[Attachment]]:
    try:
        message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
        if message.get_content_type() in _ENCRYPTED:
            raise Refused(f"{name} is encrypted. Save it decrypted from your mail program, and import that.")
        headers = {header: str(message[header]) for header in _HEADERS if message[header]}
        sent = message["Date"].datetime if message["Date"] else None
        body, attachments = _body(name, message), list(_attachments(message))
    except (LookupError, ValueError, TypeError, AttributeError, RecursionError):  # the parser reads lazily
        raise Refused(f"{name} is damaged, or is no e-mail. Save it again from your mail program.") from None
    return _document(name, headers, str(sent.date()) if sent else None, body), attachments


def read_outlook(name: str, content: bytes) -> tuple[Document, list[Attachment]]:
    from oxmsg import Message

    try:
        message = Message.load(content)
        to = ", ".join(f"{one.name} <{one.email_address}>" for one in message.recipients)
        headers = {"From": message.sender or "", "To": to, "Subject": message.subject}
        sent = message.sent_date
        body = message.body or _from_html(name, message.html_body or "")
        attachments = [Attachment(one.file_name or "attachment", one.file_bytes or b"") for one in message.attachments]
    except Exception:  # the reader's errors share no base class
        raise Refused(f"{name} is damaged, or is no e-mail. Save it again from Outlook.") from None
    return _document(name, headers, str(sent.date()) if sent else None, body), attachments


def _from_html(name: str, markup: str) -> str:
    return web_page.read(name, markup).sections[0].text


def _body(name: str, message: EmailMessage) -> str:
    """With the further text that some programs put after an attachment."""
    main = message.get_body(("plain", "html"))
    further = [part for part in message.iter_attachments() if _is_inline_text(part)]
    return "\n\n".join(_text(name, part) for part in (main, *further) if part is not None)


def _is_inline_text(part: MIMEPart) -> bool:
    return part.get_content_maintype() == "text" and not part.is_attachment()


def _text(name: str, part: MIMEPart) -> str:
    if part.get_content_charset() in (None, "unknown-8bit", "us-ascii"):
        part.set_param("charset", "utf-8")  # which includes ASCII
    text = part.get_content(errors="replace")
    return _from_html(name, text) if part.get_content_subtype() == "html" else str(text)


def _attachments(message: EmailMessage) -> Iterator[Attachment]:
    for part in message.iter_attachments():
        if part.get_content_type() == "message/rfc822":
            yield Attachment(f"{part.get_filename() or 'message'}.eml", part.get_content().as_bytes())
        elif part.is_multipart():
            yield from _attachments(part)
        elif part.is_attachment() or part.get_content_maintype() == "application":  # else a logo or the like
            payload = part.get_payload(decode=True)
            yield Attachment(part.get_filename() or "attachment", payload if isinstance(payload, bytes) else b"")


def _document(name: str, headers: dict[str, str], date: str | None, body: str) -> Document:
    heading = "".join(f"{header}: {value}\n" for header, value in headers.items() if value)
    body = body.replace("\r\n", "\n")
    quoted = list(_QUOTED.finditer(body))
    ends = [*(found.start() for found in quoted), len(body)]
    sections = [Section(f"{heading}\n{body[: ends[0]]}")]
    for found, end in zip(quoted, ends[1:], strict=True):
        day = next(map(only_day, dates_in(found[0])), None)
        sections.append(Section(body[found.start() : end], date=day or UNDATED))
    return Document(name, headers.get("Subject", ""), date, sections)
