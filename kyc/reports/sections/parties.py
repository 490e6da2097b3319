"""The subject and those around them: the record, owners, screening, shared identifiers and risk."""

from collections.abc import Iterator, Sequence

from kyc.domain.screening.hits import Hit
from kyc.reports.case_file import CaseFile
from kyc.reports.document import Block, Exhibit, Figure, Grid, Heading, Pairs, Text, plain
from kyc.reports.pictures.drawing import draw, overflow
from kyc.reports.pictures.links import ownership_picture
from kyc.reports.wording.subject import documents
from kyc.schemas import Key
from kyc.text import capitalised, count, listing
from kyc.tools.owners import Ownership, percent

MAX_ROWS = 200
FEW_ACCOUNTS = 6
STAKES_TRIED = (40, 28, 20, 14, 10, 7, 4)  # until the chart fits a page


def record(file: CaseFile) -> Iterator[Block]:
    yield Heading("The subject")
    if not (file.profile and file.work.profile):
        yield Text(f"{capitalised(file.name)} has no known holder.")
        return
    profile = file.profile
    lines = [f"Name: {profile.known_name or 'not recorded'}", f"Customer: {profile.id}", *profile.lines()]
    lines.append(f"Identification: {listing(documents(file)) or 'not recorded'}")
    lines.append(f"Flags: {listing(profile.flags) or 'none set'}")
    yield Pairs([(name, plain([value])) for name, _, value in (line.partition(": ") for line in lines)])
    held = file.work.profile.accounts
    used = [one for one in held if one.transactions_in or one.transactions_out or len(held) <= FEW_ACCOUNTS]
    rows = [[one.id, one.kind or "", one.currency or "", one.opened_on or ""] for one in used]
    if rows:
        yield _cut(Grid(["Account", "Kind", "Currency", "Opened"], rows))
    if len(used) < len(held):
        yield Text(f"With no payment, and not listed: {count(len(held) - len(used), 'account')}.", tone="quiet")


def _cut(grid: Grid) -> Grid:
    if len(grid.rows) > MAX_ROWS:
        grid.totals = [[f"And {count(len(grid.rows) - MAX_ROWS, 'further row')}, not listed", ""], *grid.totals]
        grid.rows = grid.rows[:MAX_ROWS]
    return grid


def ownership(file: CaseFile) -> Iterator[Block]:
    owned = file.work.ownership
    if not owned:
        return
    yield Heading("Ownership")
    if not owned.owners:
        yield Text(owned.headline())
        return
    exhibit = Exhibit("Owners and their effective shares", [_owners(owned), _stakes(owned)])
    yield Text(owned.headline(), [exhibit])
    drawing = None
    for most in STAKES_TRIED:
        drawing = draw(ownership_picture(owned, most))
        if not drawing or overflow(drawing) <= 1:
            break
    if drawing:
        yield Figure(
            drawing, "An arrow is a direct stake. A box gives the effective share of the subject, along all chains."
        )
    yield exhibit


def _owners(owned: Ownership) -> Grid:
    """Companies only pass shares on, so the people's shares and the unexplained rest make the whole."""
    rows = []
    for owner in sorted(owned.owners, key=lambda owner: owner.is_company):
        kind = "company" if owner.is_company else "person"
        marks = ", ".join(filter(None, [*owner.flags, owner.standing]))
        rows.append(
            [f"{owner.known_name or ''} ({owner.id})".strip(), kind, marks, percent(owner.share, owner.share_max)]
        )
    people = [owner for owner in owned.owners if not owner.is_company]
    low, high = sum(owner.share for owner in people), min(100, sum(owner.share_max for owner in people))
    totals = [
        ["Held in the end by people; a company's share is counted with its owners", percent(low, high)],
        ["Unexplained", percent(owned.unexplained_share, 0)],
    ]
    return _cut(Grid(["Owner", "Kind", "Flags", "Effective share"], rows, ["Effective share"], totals))


def _stakes(owned: Ownership) -> Grid:
    names = {Key(owner.label, owner.id): owner.known_name or owner.id for owner in owned.owners}
    names[Key(owned.company_label, owned.company.id)] = owned.company.known_name or owned.company.id
    rows = []
    for stake in owned.holdings:
        holder = names.get(Key(stake.owner_label, stake.owner_id), stake.owner_id)
        company = names.get(Key(stake.company_label, stake.company_id), stake.company_id)
        rows.append([holder, company, stake.note.strip(" ,()"), percent(stake.share, stake.share_max)])
    return _cut(Grid(["Holder", "In", "Note", "Direct stake"], rows, ["Direct stake"]))


def hits_grid(hits: Sequence[tuple[str, Hit]]) -> Grid:
    """Each hit with the name that was screened."""
    rows = []
    for name, hit in hits:
        entry = f"{hit.name} ({hit.id}) on {hit.list_name}: {hit.effect}"
        signs = "; ".join([*hit.speaks_for, *hit.speaks_against]) or "only the name was compared"
        rows.append([name, entry, signs, hit.review or "not reviewed"])
    return _cut(Grid(["Name screened", "Entry", "Other details", "Review"], rows))


def screening(file: CaseFile) -> list[Text]:
    work = file.work
    if not work.screening:
        return [Text("The subject was not screened.", tone="caveat")]
    hits = [(file.name, hit) for hit in work.screening.hits]
    texts = [Text(f"Screening hit, {hit.status}: {hit.name} on {hit.list_name}.") for _, hit in hits[:10]]
    if not hits:
        texts.append(Text(work.screening.headline()))
    others = [(found.customer.known_name or found.customer.id, found.hit) for found in file.facts.hits_of_others]
    if work.counterparty_screening:
        others += [(found.shown, found.hit) for found in work.counterparty_screening.hits]
        live = count(len(others), "open or confirmed hit")
        texts.append(Text(f"Among the counterparties, and the others in any finding: {live}."))
    if hits or others:
        exhibit = Exhibit("Screening hits", [hits_grid(hits + others)])
        for text in texts:
            text.cites = [exhibit]
    if work.ownership and work.ownership.owners:
        done = (item["headline"] for item in file.leads if item["name"] == "screen_name" and item["status"] == "ok")
        texts += plain([*dict.fromkeys(done), "An owner who is not named here was not screened in this case."])
    return [*texts, Text(work.screening.coverage, tone="quiet")]


def identifiers(file: CaseFile) -> list[Text]:
    sharing = file.work.shared_identifiers
    if not sharing:
        return [Text("Identifiers were not compared.")]
    rows = [[one.kind, one.value, one.sharing] for one in file.identifiers()]
    exhibits = [Exhibit("The subject's identifiers", [_cut(Grid(["Kind", "Value", "Use"], rows))])] if rows else []
    texts = [Text(sharing.headline(), exhibits)]
    if file.is_a_company:
        texts.append(Text("Customers who name this company as their employer are not counted here.", tone="quiet"))
    return texts


def risk(file: CaseFile) -> list[Text]:
    rated = file.work.risk
    if not rated:
        return [Text("The risk was not rated.")]
    rows = [[capitalised(factor.name), factor.reason, factor.shown] for factor in rated.factors]
    grid = Grid(["Factor", "Why", "Points"], rows, ["Points"], [["Total", str(rated.score)]])
    return [Text(rated.headline(), [Exhibit("The risk rating", [grid])])]
