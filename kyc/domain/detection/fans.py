"""Many to one and one to many: fan-in, fan-out, gather-scatter and scatter-gather."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from kyc.domain.detection.books import CASH, Books, Counterparty, Leg, parties_of, transfers_of
from kyc.domain.detection.findings import Draft, ScorePart, comparable, duration, flow, worth
from kyc.domain.detection.habits import Tally, episodes, is_habit, novel
from kyc.domain.payments import DAY
from kyc.domain.thresholds import FanRule

FAR_ABOVE = 3  # times the account's usual payment
MOST = 0.8  # of what came in
LITTLE_MORE = 1.1


def bursts(history: Sequence[Leg], rule: FanRule) -> list[list[Leg]]:
    """Episodes with enough new counterparties, on one side of an account, that aren't its habit."""
    if len(parties_of(history)) < rule.min_parties:
        return []
    window = rule.window_days * DAY
    fresh = [leg for leg in novel(history, window) if leg.party != CASH]
    found = episodes(fresh, window, lambda tally: tally.parties >= rule.min_parties)
    return [episode for episode in found if not is_habit(episode, history, window)]


def fan_in(account: str, ins: list[Leg], rule: FanRule) -> Iterator[Draft]:
    for burst in bursts(ins, rule):
        transfers = transfers_of(burst)
        text = f"{account} was paid by {len(parties_of(burst))} parties in {duration(transfers)}"
        yield flow("fan_in", text, transfers, [account], _fan_signs(burst, ins, rule), comparable(transfers))


def fan_out(account: str, outs: list[Leg], rule: FanRule) -> Iterator[Draft]:
    for burst in bursts(outs, rule):
        transfers = transfers_of(burst)
        text = f"{account} paid {len(parties_of(burst))} parties in {duration(transfers)}"
        yield flow("fan_out", text, transfers, [account], _fan_signs(burst, outs, rule), comparable(transfers))


def _fan_signs(burst: list[Leg], history: list[Leg], rule: FanRule) -> Iterator[ScorePart]:
    parties = parties_of(burst)
    earlier = [leg for leg in history if leg.time < burst[0].time]
    if earlier:
        if parties.isdisjoint(parties_of(earlier)):
            yield ScorePart("the counterparties are new to it", 15)
        usual = median(worth(leg.transfer) for leg in earlier)
        if usual and _total(burst) / len(burst) > FAR_ABOVE * usual:
            yield ScorePart("far above its own history", 20)
    if len(parties) >= 2 * rule.min_parties:
        yield ScorePart("twice as many counterparties as the threshold", 10)


def gather_scatter(account: str, ins: list[Leg], outs: list[Leg], rule: FanRule) -> Iterator[Draft]:
    """A burst in and a burst out, at one account in the same days."""
    if min(len(ins), len(outs)) < rule.min_parties:
        return

    def has_both_sides(tally: Tally) -> bool:
        return min(len(tally.senders), len(tally.receivers)) >= rule.min_parties

    legs: list[Leg] = []
    for burst in bursts(ins, rule) + bursts(outs, rule):
        legs += burst
    for episode in episodes(sorted(legs), rule.window_days * DAY, has_both_sides):
        yield _hub(account, episode)


def _hub(account: str, episode: list[Leg]) -> Draft:
    gathered = [leg for leg in episode if leg.inward]
    scattered = [leg for leg in episode if not leg.inward]
    transfers = transfers_of(episode)
    signs = []
    if median(leg.time for leg in gathered) < scattered[0].time:
        signs.append(ScorePart("the money came in before it went out", 20))
    if comparable(transfers) and MOST * _total(gathered) <= _total(scattered) <= LITTLE_MORE * _total(gathered):
        signs.append(ScorePart("80% to 110% of it went out again", 25))
    payers, payees = len(parties_of(gathered)), len(parties_of(scattered))
    text = f"{account} was paid by {payers} parties and paid {payees} in {duration(transfers)}"
    return flow("gather_scatter", text, transfers, [account], signs, comparable(transfers))


def scatter_gather(source: str, outs: list[Leg], books: Books, rule: FanRule) -> Iterator[Draft]:
    """A burst out, to intermediaries who all pay one sink.

    Legs are seen from the intermediaries here: in from the source, out to a sink. Their party is the intermediary.
    """
    window = rule.window_days * DAY
    for burst in bursts(outs, rule):
        received: dict[str, list[Leg]] = defaultdict(list)
        for leg in burst:
            received[leg.transfer.target].append(leg._replace(inward=True))
        for sink, forwarded in _forwarded(source, received, books, rule).items():
            if len(parties_of(forwarded)) < rule.min_parties:
                continue
            legs = list(forwarded)
            for intermediary in {leg.transfer.source for leg in forwarded}:
                legs += received[intermediary]
            for episode in episodes(sorted(legs), window, lambda tally: tally.both >= rule.min_parties):
                yield _relay(source, sink, episode)


class _Onward(NamedTuple):
    """An intermediary's payments to new parties, in time order."""

    legs: list[Leg]
    by_payee: dict[str, list[Leg]]


def _onward(account: str, books: Books, window: float) -> _Onward:
    legs = novel(books.legs(account, inward=False), window)
    by_payee = defaultdict(list)
    for leg in legs:
        by_payee[leg.transfer.target].append(leg)
    return _Onward(legs, dict(by_payee))


def _forwarded(source: str, received: dict[str, list[Leg]], books: Books, rule: FanRule) -> dict[str, list[Leg]]:
    """What the intermediaries paid to new parties at about that time, by the account paid."""
    window = rule.window_days * DAY

    def about_then(legs: list[Leg], intermediary: str) -> list[Leg]:
        credits = received[intermediary]
        first = bisect_left(legs, credits[0].time - window, key=attrgetter("time"))
        return legs[first : bisect_right(legs, credits[-1].time + window, key=attrgetter("time"))]

    books.read(received, sides=[False])
    onward = {id: books.once(id, ("onward", window), partial(_onward, id, books, window)) for id in received}
    # A sink is paid by several, so the busiest need only be asked about the payees of the others.
    by_size = sorted(received, key=lambda id: -len(onward[id].legs))
    busiest, others = by_size[: rule.min_parties - 1], by_size[rule.min_parties - 1 :]
    no_sinks = (CASH, books.party(source))
    by_sink: dict[str, list[Leg]] = defaultdict(list)
    for id in others:
        for leg in about_then(onward[id].legs, id):
            if leg.party not in no_sinks:
                by_sink[leg.transfer.target].append(leg._replace(party=received[id][0].party))
    for id, (sink, legs) in product(busiest, by_sink.items()):
        legs += [leg._replace(party=received[id][0].party) for leg in about_then(onward[id].by_payee.get(sink, []), id)]
    return by_sink


def _relay(source: str, sink: str, episode: list[Leg]) -> Draft:
    ins: dict[Counterparty, list[Leg]] = defaultdict(list)
    outs: dict[Counterparty, list[Leg]] = defaultdict(list)
    for leg in episode:
        side = ins if leg.inward else outs
        side[leg.party].append(leg)
    relays = ins.keys() & outs.keys()
    transfers = [leg.transfer for leg in episode if leg.party in relays]
    signs = []
    if all(ins[party][0].time <= outs[party][0].time for party in relays):
        signs.append(ScorePart("each forwarded after receiving", 20))
    if comparable(transfers) and all(_total(outs[party]) >= MOST * _total(ins[party]) for party in relays):
        signs.append(ScorePart("each forwarded most of it", 25))
    text = f"{source} paid {len(relays)} intermediaries who all paid {sink}, in {duration(transfers)}"
    principals = dict.fromkeys([source, sink, *(transfer.target for transfer in transfers)])
    return flow("scatter_gather", text, transfers, principals, signs, comparable(transfers))


def _total(legs: Sequence[Leg]) -> float:
    return sum(worth(leg.transfer) for leg in legs)
