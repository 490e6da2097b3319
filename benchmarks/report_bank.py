"""A small invented bank with one customer for each thing that a report can be about."""

import csv
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise, product
from pathlib import Path

START = date(2025, 1, 6)
Rows = list[list[object]]

# By the customer's id: the name, and the kinds that their case must hold.
SUBJECTS = {
    "RING": ("Marta Quiroga", {"ring"}),
    "CASH": ("Dale Whitcombe", {"structuring"}),
    "DRAW": ("Яков Сергеевич Лунин", {"structuring"}),
    "FANIN": ("王小明", {"fan_in"}),
    "FANOUT": ("ليلى حداد", {"fan_out"}),
    "HUB": ("Oskar Brandt", {"gather_scatter"}),
    "SPLIT": ("Nora Feld", {"scatter_gather"}),
    "CHAIN": ("Ivo Petrak", {"chain"}),
    "PAIRS": ("Una Calloway", {"bipartite"}),
    "STACK": ("Tobias Renn", {"stack"}),
    "SLEEP": ("Edith Marsh", {"dormant_reactivation"}),
    "PASS": ("Kofi Anane", {"pass_through"}),
    "TWIN": ("Paul Ostrow", {"shared_identity"}),
    "BIG": ("Hana Sato", {"large_cash", "profile_deviation"}),
    "FAR": ("Reza Moallem", {"high_risk_country"}),
    "LISTED": ("Viktor Halvardsen", {"listed_subject"}),
    "PAYER": ("Greta Lind", {"listed_counterparty"}),
    "FIRM": ("Larkspur Freight Ltd", {"listed_subject"}),
    "BUSY": ("Milo Achterberg", {"structuring", "fan_in", "fan_out"}),
    "QUIET": ("June Abara", set()),
}
RING_MEMBERS = [
    "Alexandra Featherstonehaugh", "Ben Okoro", "Carla Diaz", "Dmitri Volk", "Elise Moreau", "Farid Nasser",
    "Gina Rossi", "Hugo Berg", "Ines Prado",
]  # fmt: skip
BRANCHES = ("Central", "Harbor", "Old Town")


def _customers() -> Rows:
    rows: Rows = [["id", "name", "kind", "birth_date", "country", "is_pep", "sanctioned", "occupation"]]
    rows[0].append("expected_monthly_turnover")
    for number, (id, (name, _)) in enumerate(SUBJECTS.items()):
        born, kind, work = f"{1960 + number}-04-17", "person", "Electrician"
        if id == "FIRM":
            born, kind, work = "", "company", "Freight forwarding"
        rows.append([id, name, kind, born, "US", "no", "no", work, 3000 if id == "BIG" else ""])
    for number, name in enumerate(RING_MEMBERS):
        rows.append([f"R{number}", name, "person", "", "US", "yes" if number == 1 else "no", "no", "", ""])
    rows.append(["MINISTER", "Aurelio Banks", "person", "1955-01-01", "PA", "yes", "no", "Minister", ""])
    rows.append(["TWIN2", "Peter Zelnik", "person", "1980-01-01", "US", "no", "no", "", ""])
    rows.append(["BOSS", "Stellan Krug", "person", "1950-01-01", "US", "no", "yes", "", ""])
    rows.append(["HOLD", "Larkspur Holdings SA", "company", "", "PA", "no", "no", "", ""])
    return rows


def _payments() -> Iterator[tuple[object, ...]]:
    """Payer, payee, day and amount; then perhaps currency, the payee's name and the payee's country."""
    for id in SUBJECTS.keys() - {"SLEEP"}:
        for month in range(12):
            yield "PAYROLL", f"{id}-1", 30 * month, 2400
            yield f"{id}-1", "LANDLORD", 30 * month + 9, 1100
    ring = ["RING-1", *(f"R{number}-1" for number in range(len(RING_MEMBERS))), "RING-1"]
    for step in range(len(ring) - 1):
        yield ring[step], ring[step + 1], 40 + step, 50_000 - 400 * step
    for number, amount in enumerate(("9500", "9800.50", "9200", "9900")):
        yield None, f"CASH-{1 + number % 2}", 70 + number, amount
        yield "DRAW-1", None, 100 + number, amount
    yield "CASH-2", "CASH-1", 75, 19_000
    yield "CASH-1", "OVERSEAS", 82, 37_000, "USD", "Blue Reef Trading"
    yield "MINISTER-1", "DRAW-1", 92, 40_000
    for number in range(7):
        yield f"S{number}", "FANIN-1", 130 + number, 1900 + number, "EUR"
        yield "FANOUT-1", f"D{number}", 130 + number, 2900 + number
        yield f"G{number}", "HUB-1", 160 + number / 2, 3000
    for number in range(4):
        yield "HUB-1", f"H{number}", 168 + number, 5000
        yield "SPLIT-1", f"M{number}", 190 + number, 8000
        yield f"M{number}", "SINK", 191 + number, 7800
    chain = ["K0", "K1", "CHAIN-1", "K3", "K4", "K5"]
    for step in range(5):
        yield chain[step], chain[step + 1], 220 + step, 7000 - 50 * step
    for layers in ([["PAIRS-1", "P1"], ["Q0", "Q1", "Q2"]], [["U0", "U1"], ["STACK-1", "V1", "V2"], ["W0", "W1"]]):
        for depth, (payers, payees) in enumerate(pairwise(layers)):
            for number, (payer, payee) in enumerate(product(payers, payees)):
                yield payer, payee, 250 + 5 * depth + number / 4, 4000 + 10 * number
    yield "PAYROLL", "SLEEP-1", 0, 50
    yield "ESTATE", "SLEEP-1", 300, 60_000
    yield "SLEEP-1", "Z1", 308, 58_000
    yield "Y1", "PASS-1", 280, 30_000
    yield "PASS-1", "Y2", 281, 29_500
    yield None, "BIG-1", 200, 6000
    yield None, "BIG-1", 200.1, 7000
    yield "FAR-1", "TEHRAN1", 45, 700, "USD", "Pars Carpets", "IR"
    for day in (50, 140, 230):
        yield "PAYER-1", "X77", day, 1250, "USD", "Zenith Marine Supply LLC"
    for number in range(400):
        yield f"B{number}", "BUSY-1", 20 + number / 40, 300 + number
    for number in range(40):
        yield "BUSY-1", f"E{number}", 150 + number / 10, 900 + number
    for number in range(14):
        yield None, "BUSY-1", 270 + number, 9000 + number


def _transactions() -> Rows:
    rows: Rows = [["id", "timestamp", "from_account", "to_account", "amount", "currency", "channel", "branch"]]
    rows[0] += ["to_name", "to_country"]
    for number, (payer, payee, day, amount, *rest) in enumerate(
        sorted(_payments(), key=lambda one: (one[2], str(one)))
    ):
        assert isinstance(day, int | float)
        defaults: list[object] = ["USD", "", ""]
        currency, name, country = rest + defaults[len(rest) :]
        moment = f"{START + timedelta(days=int(day))}T{int(day % 1 * 1440) // 60:02}:{int(day % 1 * 1440) % 60:02}:00Z"
        channel, branch = ("wire", "") if payer and payee else ("cash", BRANCHES[int(day) % 3])
        rows.append([f"T{number}", moment, payer, payee, amount, currency, channel, branch, name, country])
    return rows


def write_files(folder: Path) -> dict[str, Path]:
    """By the kind as which each is imported, in order."""
    customers = _customers()
    accounts: Rows = [[f"{row[0]}-1", row[0], "checking", "USD", "2019-03-04"] for row in customers[1:]]
    identifiers: Rows = [["TWIN2", "document", "US-P55501234"], ["TWIN", "document", "US-P55501234"]]
    for number, id in enumerate(SUBJECTS):
        identifiers.append([id, "address", f"{10 + number} Alder Street, Springfield"])
        if id not in ("TWIN", "FIRM"):
            identifiers.append([id, "document", f"US-P7000{number:04}"])
    tables: dict[str, Rows] = {
        "customers": customers,
        "accounts": [["id", "customer_id", "kind", "currency", "opened_on"], *accounts],
        "identifiers": [["customer_id", "kind", "value"], *identifiers],
        "transactions": _transactions(),
        "rates": [["date", "currency", "rate"], ["2025-01-01", "EUR", "1.1"]],
        "countries": [["country", "level"], ["IR", "prohibited"]],
        "ownership": [["owner", "company", "share"], ["HOLD", "FIRM", 70], ["MINISTER", "FIRM", 20]],
        "list": [["id", "schema", "name"], ["L1", "Person", "Viktor Halvardsen"]],
    }
    tables["accounts"].append(["CASH-2", "CASH", "savings", "USD", "2024-11-20"])
    tables["ownership"] += [["BOSS", "HOLD", 80], ["QUIET", "HOLD", 20]]
    tables["list"].append(["L2", "Company", "Zenith Marine Supply LLC"])
    paths = {kind: folder / f"{kind}.csv" for kind in tables}
    for kind, rows in tables.items():
        with paths[kind].open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return paths
