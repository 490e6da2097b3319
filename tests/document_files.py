"""Documents in each format, as their own programs' libraries write them."""

import io
from email.message import EmailMessage

import docx
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas


def pdf(*pages, password=None, field=None):
    file = io.BytesIO()
    canvas = Canvas(file, encrypt=StandardEncryption(password) if password else None)
    for page in pages:
        for number, line in enumerate(page.splitlines()):
            canvas.drawString(40, 780 - 16 * number, line)
        if field:
            canvas.acroForm.textfield(name="field", value=field, x=40, y=600, width=400)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word(text, row=(), footer=""):
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph(text)
    for cell, value in zip(document.add_table(1, len(row)).rows[0].cells, row, strict=True) if row else ():
        cell.text = value
    document.sections[0].footer.paragraphs[0].text = footer
    document.save(file)
    return file.getvalue()


def mail(body, subtype="plain", **attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.org>", "The car"
    message["Date"] = "Tue, 04 Mar 2025 10:00:00 +0100"
    message.set_content(body, subtype, charset="iso-8859-1", cte="quoted-printable")
    for name, content in attachments.items():
        message.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return message.as_bytes()
