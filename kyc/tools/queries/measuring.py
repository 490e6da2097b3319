"""Figures over all the records, a share of them, or the same figures for several sides."""

from decimal import Decimal

from kyc.domain.money import money
from kyc.domain.query.figures import Figure, Group, need_rates, rounded
from kyc.domain.query.parts import Measure, Query, Side, equals
from kyc.domain.query.wording import number
from kyc.text import capitalised, count, listing
from kyc.tools.queries import caveats
from kyc.tools.queries.result import Asked, Records, in_a_row

_BOTH_WAYS = [Side(where=[equals("direction", way)]) for way in ("in", "out")]


def row_of(group: Group, measures: list[Measure]) -> dict[str, object]:
    """A group's figures, each under its function and field."""
    row: dict[str, object] = {"count": group.records}
    for measure in measures:
        if measure.function != "count":
            figure = group.figure(measure).model_dump(mode="json", exclude={"function", "field"})
            row[f"{measure.function}_{measure.field}"] = figure
    return row


def figures_in_words(asked: Asked, subject: str, group: Group, measures: list[Measure]) -> str:
    """Such as "1,200.00 USD in 3 transactions"."""
    table = asked.catalogue.tables[subject]
    records = count(group.records, table.noun, table.plural)
    measured = [measure for measure in measures if measure.function != "count"]
    if not measured or not group.records:
        return records
    if [(measure.function, measure.field) for measure in measured] == [("sum", "amount")]:
        total = group.figure(measured[0])
        return f"{records}, totalling {total}" if measures[0].function == "count" else f"{total} in {records}"
    parts = [f"{asked.wording.measure(subject, measure)} {group.figure(measure)}" for measure in measured]
    return f"{listing(parts)}, over {records}"


def figures(asked: Asked) -> Records:
    query = asked.query
    tallied = asked.runner.tally(query, query.measures)
    whole = tallied.whole
    found = [whole.figure(measure) for measure in query.measures]
    return Records(
        answer=_figures_headline(asked, whole),
        rows=[row_of(whole, query.measures)],
        figures=found,
        total=whole.records,
        warnings=caveats.of_the_tally(tallied) + caveats.of_the_figures(found),
    )


def _figures_headline(asked: Asked, whole: Group) -> str:
    query = asked.query
    if not whole.records:
        return asked.nothing()
    records = asked.counted(whole.records)
    sentences: list[str] = []
    for measure in query.measures:
        figure = whole.figure(measure)
        name = asked.wording.measure(query.subject, measure)
        if sentences and measure.function != "count":
            sentences.append(f"{capitalised(name)}: {figure}.")
        elif measure.function == "count":
            sentences += [] if sentences else [f"{records}."]
        elif name == "total":
            sentences.append(f"{figure} in {records}.")
        else:
            sentences.append(f"{capitalised(str(figure))} is the {name} of {records}.")
    return " ".join(sentences)


def _percent(part: Decimal, whole: Decimal) -> str:
    share = 100 * part / whole
    return f"{rounded(share)}%" if share >= 1 or not share else f"{share:.2g}%"


def share(asked: Asked) -> Records:
    query = asked.query
    measures = query.asked_measures
    tallied = asked.runner.tally(query.side(Side()), measures)
    of_part = asked.runner.tally(query.side(Side(where=query.share)), measures)
    whole, part = tallied.whole, of_part.whole
    if not whole.records:
        return Records(answer=asked.nothing(), total=0, warnings=caveats.of_the_tally(tallied))
    shares = []
    row = row_of(part, measures) | {"whole": row_of(whole, measures)}
    for measure in measures:
        sizes, _ = _sizes([part.figure(measure), whole.figure(measure)])
        basis = "number" if measure.function == "count" else asked.wording.measure(query.subject, measure)
        basis = "value" if basis == "total" else basis
        if sizes and sizes[1] and measure.function in ("count", "sum", "distinct"):
            percent = _percent(*sizes)
            row[f"percent_by_{basis.replace(' ', '_')}"] = percent.removesuffix("%")
            shares.append(f"{percent} by {basis} ({part.figure(measure)} of {whole.figure(measure)})")
        else:
            shares.append(f"no share by {basis} ({part.figure(measure)}, beside {whole.figure(measure)})")
    which = asked.wording.side(query, Side(where=query.share))
    found = [whole.figure(measure) for measure in measures]
    warnings = caveats.of_the_tally(tallied) + caveats.of_the_tally(of_part) + caveats.of_the_figures(found)
    return Records(
        answer=f"{capitalised(listing(shares))}: of {asked.wording.records(query)}, those {which}.",
        rows=[row],
        figures=found,
        total=whole.records,
        warnings=list(dict.fromkeys(warnings)),
    )


def _sizes(found: list[Figure]) -> tuple[list[Decimal], str | None]:
    """The figures as numbers that can be compared, and their currency. No numbers if they can't be."""
    in_usd = need_rates(found)
    sizes = [figure.size(in_usd) for figure in found]
    numbers = [size for size in sizes if isinstance(size, Decimal)]
    currencies = [amount.currency for figure in found for amount in figure.amounts]
    currency = "USD" if in_usd or found[0].is_in_usd else next(iter(currencies), None)
    return (numbers if len(numbers) == len(sizes) else []), currency


def comparison(asked: Asked) -> Records:
    query = asked.query
    measures = query.asked_measures
    tallies = [asked.runner.tally(query.side(side), measures) for side in query.compare]
    labels = [asked.wording.side(query, side) for side in query.compare]
    groups = [tallied.whole for tallied in tallies]
    sides = [
        f"{label}: {figures_in_words(asked, query.subject, group, measures)}"
        for label, group in zip(labels, groups, strict=True)
    ]
    found = [group.figure(measures[0]) for group in groups]
    warnings = caveats.of_the_figures(found)
    for label, tallied in zip(labels, tallies, strict=True):
        warnings += [f"{capitalised(label)}. {line}" for line in caveats.of_the_tally(tallied)]
    verdict = _verdict(query, labels, found)
    return Records(
        answer=f"{verdict} Of {asked.wording.records(query)}, {in_a_row(sides, len(sides))}.".strip(),
        rows=[{"side": label} | row_of(group, measures) for label, group in zip(labels, groups, strict=True)],
        figures=found,
        sentences=[f"{capitalised(side)}." for side in sides],
        total=len(groups),
        warnings=warnings,
    )


def _verdict(query: Query, labels: list[str], found: list[Figure]) -> str:
    sizes, currency = _sizes(found)
    if not sizes:
        return ""

    def amount(size: Decimal) -> str:
        if not currency:
            return number(str(size))
        return money(size, currency) + (" at dated rates" if need_rates(found) else "")

    first, second = sorted(range(len(sizes)), key=lambda place: -sizes[place])[:2]
    if sizes[first] == sizes[second]:
        return f"No difference between {labels[first]} and {labels[second]}."
    text = f"Higher: {labels[first]}, by {amount(sizes[first] - sizes[second])}"
    if len(sizes) == 2 and sizes[0] > 0 and all(_is_period(side) for side in query.compare):
        change = "a rise" if first == 1 else "a fall"
        text += f", {change} of {_percent(abs(sizes[1] - sizes[0]), sizes[0])}"
    if query.compare in (_BOTH_WAYS, _BOTH_WAYS[::-1]) and found[0].function in ("sum", "count"):
        text += f"; together they make {amount(sizes[0] + sizes[1])}"
    return f"{text}."


def _is_period(side: Side) -> bool:
    return not side.of and all(condition.field == "date" for condition in side.where)
