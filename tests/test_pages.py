import io
import random
from decimal import Decimal
from itertools import combinations

import docx
import pytest

from kyc.domain.parties import Party
from kyc.domain.payments import Payment
from kyc.reports.directory import Directory
from kyc.reports.document import Document, Figure, Grid, Text
from kyc.reports.page import as_html
from kyc.reports.pictures.drawing import draw, overflow
from kyc.reports.pictures.flows import draw_payments, flow_picture
from kyc.reports.pictures.links import links_picture
from kyc.reports.pictures.picture import MAX_ARROWS
from kyc.reports.word import as_word
from kyc.schemas import Key
from kyc.text import UNSAFE
from tests import banks

HOSTILE = "Ana\x1b[2J\u202e\x07\x9b\u2066\r<b>"
NOBODY = Directory({})


def page_of(picture, text=""):
    return as_html(Document(text, text, [Figure(draw(picture), "")], text, [text]))


def paid(number, payer, payee, amount=10, currency="USD", channel="transfer"):
    ends = {"from_account": payer, "to_account": payee}
    money = {"amount": Decimal(amount), "currency": currency}
    return Payment(id=f"T{number}", timestamp="2025-03-04T10:00:00Z", channel=channel, **ends, **money)


def node(label, id, **properties):
    return {"label": label, "id": id, "degree": 1, "properties": properties}


def edge(source, type, target):
    ends = {"source": source["id"], "target": target["id"]}
    return ends | {"source_label": source["label"], "target_label": target["label"], "type": type}


def test_no_control_or_direction_character_reaches_a_graphs_page():
    directory = Directory({HOSTILE: [Party(id="C", name=HOSTILE)]})
    page = page_of(flow_picture([paid(HOSTILE, HOSTILE, None, channel=HOSTILE)], directory), HOSTILE)
    assert not UNSAFE.search(page) and "<b>" not in page and "<script" not in page
    assert r'<p class="caveat">Ana\x1b[2J\u202e\x07\x9b\u2066\r&lt;b&gt;</p>' in page


def test_no_control_or_direction_character_reaches_a_cases_page(empty, kyc, tmp_path):
    payments = [banks.payment(f"T{n}\x1b", *ends, n, 1000 - n) for n, ends in enumerate(("AB", "BC", "CA"))]
    banks.load(empty.graph, payments, [{"id": "C1", "name": HOSTILE}], [("C1", "B")])
    kyc("case", "open", "C1", "--reason", HOSTILE)
    assert kyc("report", "C1", "--output", tmp_path / "out").code == 0
    page = next((tmp_path / "out").glob("*.html")).read_bytes().decode()
    assert not UNSAFE.search(page) and r"Ana\x1b[2J\u202e" in page and r"T0\x1b" in page
    assert '<a href="#item-' in page and page.count('class="box subject"') == 1


def test_strangers_with_one_id_are_two_boxes():
    customer = node("Customer", "17", name="Ana", company_id="X")
    account = node("Account", "17")
    result = {"nodes": [customer, account], "edges": [edge(customer, "OWNS", account)] * 2}
    shown = links_picture(result, focus={Key("Account", "17")})
    assert [(box.lines, box.tone) for box in shown.boxes.values()] == [
        (("Ana", "Customer 17"), "party"),
        (("Account 17",), "subject"),
    ]
    assert len(shown.arrows) == 1


def test_payments_between_two_accounts_are_one_arrow_with_a_total_for_each_currency():
    payments = [paid(1, "A", "B", 5), paid(2, "A", "B", "0.5"), paid(3, "A", "B", 7, "EUR"), paid(4, "B", "A")]
    there, back = flow_picture(payments, NOBODY).arrows
    assert there.lines == ("7.00 EUR", "5.50 USD", "in 3 payments") and "T2, 2025-03-04 10:00, 0.50 USD" in there.hover
    assert (back.start, back.end, back.lines) == (there.end, there.start, ("10.00 USD", "2025-03-04"))


def test_cash_joins_no_two_accounts():
    payments = [paid(n, None, account, channel="cash") for n, account in enumerate("AAB")]
    assert len({arrow.start for arrow in flow_picture(payments, NOBODY).arrows}) == 2


def test_a_cut_graph_says_so():
    payments = [paid(n, f"A{n}", f"B{n}") for n in range(MAX_ARROWS + 3)]
    assert "Arrows drawn: 400. Left out: 3." in page_of(flow_picture(payments, NOBODY))


def test_a_wide_fan_fits_a_page_and_loses_no_money():
    drawing = draw_payments([paid(n, f"A{n}", "HUB", n + 1) for n in range(300)], NOBODY)
    assert overflow(drawing) <= 1
    assert sum(Decimal(one.arrow.lines[0][:-4].replace(",", "")) for one in drawing.arrows) == sum(range(301))


def test_any_text_can_go_into_word():
    text = HOSTILE + "\x00\uffff"
    content = as_word(Document(text, text, [Text(text), Grid([text], [[text]])]))
    assert r"Ana\x1b[2J" in docx.Document(io.BytesIO(content)).tables[0].cell(1, 0).text


@pytest.mark.parametrize("seed", range(12))
def test_no_text_covers_other_text_and_a_drawing_never_changes(seed):
    chance = random.Random(seed)
    accounts = [f"A{n}" + "x" * chance.randrange(30) for n in range(chance.randint(1, 50))]
    payees = accounts[: chance.choice((1, 3, 50))]
    payments = [paid(n, chance.choice(accounts), chance.choice(payees)) for n in range(chance.randint(1, 70))]
    picture = flow_picture([*payments, paid(99, "A", "B")], NOBODY)
    for picture.way in ("flows", "down", "none"):
        check_clear(draw(picture))
        assert draw(picture) == draw(picture)


@pytest.mark.parametrize("steps", range(2, 16))
def test_no_text_covers_other_text_in_a_ring(steps):
    chance = random.Random(steps)
    accounts = [f"A{n}" + " long" * chance.randrange(9) for n in range(steps)]
    payments = [paid(n, accounts[n - 1], accounts[n], 10 ** chance.randrange(10)) for n in range(steps)]
    drawing = draw_payments(payments, NOBODY, in_sequence=True)
    check_clear(drawing)
    assert all(drawn.caption for drawn in drawing.arrows) and drawing.frame.size.real < 700


def check_clear(drawing):
    frames = [drawn.caption.frame for drawn in (*drawing.boxes, *drawing.arrows) if drawn.caption]
    assert not any(one.overlaps(other) for one, other in combinations(frames, 2))
    assert all(frame.overlaps(drawing.frame) for frame in frames)
