"""Comparisons and shares. The question is composed once for each side, and what differs is what is compared."""

from collections import defaultdict

from kyc.agent.reading.query.about_payments import COUNT
from kyc.agent.reading.query.composing import Composer
from kyc.agent.reading.query.payments import RELATIONS, ROLE_OF, way_of
from kyc.agent.reading.query.phrases import phrases
from kyc.agent.reading.words.tokens import Line, Token, Unclear
from kyc.domain.query.parts import TOTAL, Condition, Measure, Query, Side, equals
from kyc.domain.query.predicates import single_value

_JOINTS = ("versus", "or", "and", "minus")
_NARROWING = ("filter", "trait", "account_trait", "currency", "bound", "outside")
Alternatives = list[list[Token]]  # the tokens of each side


def comparison(line: Line, composer: Composer) -> Query | None:
    dimensions = _alternatives(line)
    if not dimensions:
        return None
    sides = [_composed(_variant(line, dimensions, place), composer) for place in range(len(dimensions[0]))]
    first = sides[0]
    common = [condition for condition in first.where if all(condition in side.where for side in sides)]
    of = first.of if all(side.of == first.of for side in sides) else None
    compared = [
        Side(of=None if of else side.of, where=[one for one in side.where if one not in common]) for side in sides
    ]
    if any(side.subject != first.subject for side in sides) or compared[0] == compared[1]:
        raise Unclear("I can't tell what to compare. Name two customers, two periods or two channels.")
    return Query(subject=first.subject, of=of, where=common, compare=compared, measures=_measures(line, first))


def _composed(line: Line, composer: Composer) -> Query:
    query = composer.compose(line)
    if not isinstance(query, Query) or query.shape not in ("records", "figures") or query.limit:
        raise Unclear("I can compare only counts, totals and averages. Ask for each side by itself.")
    return query


def _measures(line: Line, query: Query) -> list[Measure]:
    if query.subject != "transactions" or query.measures not in ([], [COUNT], [TOTAL], [COUNT, TOTAL]):
        return query.measures
    more = line.first("compare:more", "extreme:most", "percent")
    noun = line.after(more, ("filter", "way", "currency", "lead:of", "phrase", "bank")) if more else more
    is_counted = line.first("count", "basis:count") or (
        noun.is_a("payment") and not noun.text.lower().endswith("flows") and not line.first("sum", "money", "basis")
    )
    return [COUNT, TOTAL] if is_counted else [TOTAL, COUNT]


def _alternatives(line: Line) -> list[Alternatives]:
    """Each kind of thing that is given twice or more, if the question compares."""
    is_explicit = line.first("compare") or any(token.text.lower() != "then" for token in line.all("versus"))
    is_explicit = is_explicit or (line.first("or") and line.first("extreme") and line.first("which", "party:who"))
    is_explicit = is_explicit or (line.first("each") and not line.first("dimension"))
    ways = _ways(line)
    if not is_explicit:
        is_both = ways and line.between(ways[0][-1], ways[1][0]).first("and", "minus")
        is_measured = line.first("sum", "count", "average") and not line.first(
            "party", "role", "net", "dimension", "extreme"
        )
        return [ways] if ways and is_both and is_measured else []
    kinds: dict[str, list[Token]] = defaultdict(list)
    for token in line.all("period", "currency", "filter", "trait", "account_trait"):
        if not token.negated:
            field = getattr(token.value, "field", "")
            kinds[f"{token.kind} {'flag' if field in ('is_pep', 'on_watchlist', 'sanctioned') else field}"].append(
                token
            )
    found = [[[token] for token in tokens] for tokens in kinds.values() if len({str(t.value) for t in tokens}) > 1]
    found += [alternatives for alternatives in (_parties(line), ways) if alternatives]
    return [one for one in found if len(one) == len(found[0])]


def _ways(line: Line) -> Alternatives:
    if line.first("net", "way:both"):
        return []
    by_way: dict[str, list[Token]] = defaultdict(list)
    for token in line.all("way", "verb"):
        if way := way_of(token):
            by_way[way].append(token)
    if len(by_way) < 2:
        return []
    for tokens in by_way.values():  # "withdrawals" brings its channel with it
        tokens += [one for one in line.all("filter") if one.text == tokens[0].text and len(line.all("filter")) == 1]
    return list(by_way.values())


def _parties(line: Line) -> Alternatives:
    named = [token for token in phrases(line, "party", "account") if token.value.is_named]
    listed: list[Token] = []
    for earlier, token in zip(named, named[1:], strict=False):  # noqa: RUF007
        between = line.between(earlier, token)
        is_listed = (len(named) == 2 and not between.first("verb", "lead:to", "lead:from")) or line.before(
            token, ("lead", "do", "that", "pronoun:those", "which", "sum", "payment", "way", "filter", "money", "verb")
        ).is_a(*_JOINTS, "comma", "compare")
        if is_listed:
            listed += [one for one in (earlier, token) if one not in listed]
    return [[token] for token in listed]


def _variant(line: Line, dimensions: list[Alternatives], place: int) -> Line:
    """The question with one side alone, in the place of the first."""
    variant = Line(line)
    for alternatives in dimensions:
        own = alternatives[place]
        if own[0].kind == "phrase":
            variant.drop(*own * (place > 0))
            variant[variant.index(alternatives[0][0])] = own[0]
        for other in alternatives:
            if other is not own:
                variant.drop(*other)
    has_parties = any(alternatives[0][0].kind == "phrase" for alternatives in dimensions)
    spent = ["compare", "versus", "extreme", "each", "minus", "party:who", "dimension", "percent", "lead:between"]
    variant.drop(*variant.all(*spent, "or", "and", "basis", "which"))
    variant.drop(*(token for token in variant.all("bound") if token.value.is_bare and token.value.values == (2,)))
    if has_parties:
        variant.drop(*variant.all("party", "trait"))
    return variant


def share(line: Line, composer: Composer) -> Query | None:
    marker = line.first("percent")
    is_a_stake = line.first("own", "stake", "direct", "indirect", "owners", "ubo", "control")
    if not marker or is_a_stake or (line.first("have") and len([t for t in phrases(line) if t.value.is_named]) > 1):
        return None
    part = _part(line, marker)
    plain = line.without(line.all("percent", "basis", "count", "sum", "which"))
    if not plain.first("party", "account", "trait") or plain.first("money") or line.first("sum"):
        plain.append(Token("payment", "any"))
    everything = _composed(plain, composer)
    whole = _composed(plain.without(part), Composer(composer.context))
    if everything.of and not whole.of:
        everything = _across_the_bank(everything)
    shared = [condition for condition in everything.where if condition not in whole.where]
    is_within = all(condition in everything.where for condition in whole.where) and whole.of == everything.of
    if not shared or whole.subject != everything.subject or not is_within:
        raise Unclear("I can't tell the part from the whole. Ask as in “what share of her payments is cash?”.")
    measures = _measures(line, whole.model_copy(update={"measures": []}))
    return Query(subject=whole.subject, of=whole.of, where=whole.where, share=shared, measures=measures)


def _across_the_bank(query: Query) -> Query:
    """The same payments, with their holder as a condition."""
    label, _, id = str(query.of).partition(":")
    way = single_value(query.where, "direction")
    role = RELATIONS["account" if label == "Account" else "party"][ROLE_OF.get(way or "")]
    where = [condition for condition in query.where if condition.field != "direction"]
    where += [Condition(related=role, where=[equals("id", id)]), *[Condition(related=role)] * bool(way)]
    return query.model_copy(update={"of": None, "where": where})


def _part(line: Line, marker: Token) -> list[Token]:
    """The tokens that narrow the whole to the part."""
    if line.before(marker).is_a("as") and line.after(marker):
        before, after = line.until(marker), line.since(marker)
        repeated = [str(token.value) for token in after]
        found = [token for token in _narrowing(before) if str(token.value) not in repeated]
        if found:
            return [token for token in found if token.kind != "way" or len(found) == 1]
    after = line.since(marker)
    if line.before(marker).is_a("filter", "currency") and after.first("payment", "money", "way"):  # "wire share of…"
        return [line.before(marker)]
    if line[0].is_a("lead:of", "lead:from", "lead:among") and line.until(marker).first(
        "comma"
    ):  # "Of all cash, what share…"
        return [*_narrowing(after), *phrases(after), *after.all("period")]
    for pivot in reversed(after.all("be", "have", "verb")):
        rest = after.since(pivot)
        if after.until(pivot).first("party", "account", "payment", "money", "trait", "filter", "verb", "phrase"):
            if after.until(pivot).first("party", "account", "trait") and not after.until(pivot).first(
                "payment", "money"
            ):
                return [pivot, *rest]
            said = [token.value for token in after.until(pivot).all("way")]
            if found := [one for one in _narrowing(rest) if one.value not in said] or rest.all("period"):
                return found
    return _narrowing(line)[-1:]


def _narrowing(line: Line) -> list[Token]:
    found = line.all(*_NARROWING, "way", "party", "account", "absent")
    return found + [token for token in phrases(line) if line.before(token).is_a("lead:to", "lead:from", "lead:with")]
