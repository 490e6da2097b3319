"""From a line of tokens to the query that it asks for."""

from copy import deepcopy

from kyc.agent.reading.query.about_ownership import Call, OwnershipQuestion, is_about_ownership
from kyc.agent.reading.query.about_parties import PartyQuestion
from kyc.agent.reading.query.about_payments import about_payments
from kyc.agent.reading.query.answer_type import unmet
from kyc.agent.reading.query.context import Context
from kyc.agent.reading.query.gathering import gather
from kyc.agent.reading.query.payments import SIGNALS
from kyc.agent.reading.query.phrases import Phrase, is_attributive, is_marked, lead_of, phrases
from kyc.agent.reading.words.tokens import Line, Token, Unclear
from kyc.domain.query.parts import Query, equals

_HEADS = ("sum", "average", "median", "net", "payment", "way", "filter", "money", "dimension", "phrase")
_DESCRIBING = ("filter", "way", "currency", "distinct", "single", "lead:of", "be", "bank", "bound", "period")


class NoQuery(Exception):
    """The question is about nothing that a query lists or measures."""


class Composer:
    """Each call works on its own copy of the tokens, and adds what it leaves over to `unplaced`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.unplaced: list[str] = []

    def compose(self, tokens: Line) -> Query | Call:
        line = deepcopy(tokens)
        gather(line)
        found = OwnershipQuestion(line, self.context).read() if is_about_ownership(line) else self._query(line)
        if isinstance(found, Query):
            self.unplaced += unmet(line, found, follows=bool(self.context.last))
        self.account_for(line)
        return found

    def account_for(self, line: Line) -> None:
        line.take("verb:weak", "sum:loosely", "any_currency")
        self.unplaced += [words for words in line.unplaced() if words not in self.unplaced]

    def _query(self, line: Line) -> Query:
        if phrases(line, "transaction"):
            return about_payments(line, self.context)
        if line and line[0].text.lower() == "whose" and line.first(*SIGNALS) and not phrases(line):
            line[0] = Token("phrase", Phrase("party", noun="who"), "whose")
        top = line.first("extreme:most", "extreme:least")
        if top and not phrases(line) and line.after(top, ("limit",)).is_a("lead:by") and line.first(*SIGNALS):
            line.insert(line.index(line.after(top, ("limit",))), Token("phrase", Phrase("party"), "customers"))
        if target := _target(line):
            return PartyQuestion(line, target, self.context).query()
        is_measured = line.first("sum", "average", "extreme", "money", "period", "bound", "currency", "dimension")
        moves = any(lead_of(line, token) in ("from", "to") for token in phrases(line))
        if (
            line.first("sum:asked")
            and line.first("have", "be")
            and not line.first(*SIGNALS, "verb", "period", "lead:to")
        ):
            raise Unclear(
                "I can't answer that: the data holds no balances by day. Ask for a statement, or what came in."
            )
        is_narrowed = line.first("period", "bound") and any(
            token.value.is_named for token in phrases(line, "party", "account")
        )
        if (
            line.first(*SIGNALS)
            or (is_narrowed and not line.first("field"))
            or (is_measured and (moves or line.first("verb", "money", "sum")))
        ):
            return about_payments(line, self.context)
        raise NoQuery


def _target(line: Line) -> Token | None:
    """The phrase that is asked for. None if it is payments."""
    wanted = [token for token in phrases(line) if _may_be_asked_for(line, token)]
    for token in line:
        if token in wanted and is_marked(line, token) and not _is_ranked_by(line, token, wanted):
            return token
        if _asks_for_payments(line, token):
            return None
    for token in line.all(*_HEADS):
        if token in wanted and lead_of(line, token) in (None, "of", "among"):
            return token
        if not token.is_a("phrase") and line.first(*SIGNALS) and line.after(token) not in wanted:
            return None
    return _about_one(line, wanted)


def _may_be_asked_for(line: Line, token: Token) -> bool:
    phrase = token.value
    if phrase.is_named or phrase.noun == "contact" or is_attributive(line, token):
        return False
    is_plain_account = phrase.kind == "account" and not is_marked(line, token) and line.first(*SIGNALS)
    return not (is_plain_account and (phrase.holder or any(other.value.ids for other in phrases(line))))


def _is_ranked_by(line: Line, token: Token, wanted: list[Token]) -> bool:
    """In "customers with the most accounts", it is the customers that are asked for."""
    return (
        token is not wanted[0]
        and line.before(token, ("count", "distinct")).is_a("extreme", "lead:by")
        and (token.is_plural and not line.before(token, ("count", "distinct", "extreme")).is_a("be", "phrase"))
    )


def _asks_for_payments(line: Line, token: Token) -> bool:
    if not line.first(*SIGNALS, "verb") or line.before(token).is_a("lead:by", "extreme"):
        return False
    is_total = token.is_a("sum", "average", "median") and not token.is_a("sum:loosely")
    if token.is_a("sum:asked") or (
        is_total and not line.first("extreme", "bound", "order", "breakdown", "party:who") and not _is_grouped(line)
    ):
        return not any(line.before(one).is_a("each") for one in phrases(line))
    is_relative = token.is_a("which") and line.before(token, ("lead", "in")).is_a("phrase")
    if not token.is_a("count", "which") or is_relative:
        return False
    noun = line.after(token, _DESCRIBING)
    if noun.is_a("phrase") and (noun.value.is_named or is_attributive(line, noun)):
        noun = line.after(noun, _DESCRIBING)
    return (
        noun.is_a("payment", "dimension", "field:country") and not _is_grouped(line) and not _is_of_parties(line, noun)
    )


def _is_grouped(line: Line) -> bool:
    return any(line.before(one).is_a("each", "lead:by") and is_marked(line, one) for one in phrases(line))


def _is_of_parties(line: Line, noun: Token) -> bool:
    return not noun.is_a("payment") and not line.first(*SIGNALS)


def _about_one(line: Line, wanted: list[Token]) -> Token | None:
    """A question with no plainer target: a field of one party, or whose an account or a phone number is."""
    if line.first(*SIGNALS):
        return None
    if wanted:
        return wanted[0]
    named = phrases(line)
    if len(named) != 1:
        return None
    phrase = named[0].value
    is_whose = line.first("own", "owners", "use", "resident") or line.first("which").text.lower() == "whose"
    if phrase.kind == "identifier" or (phrase.kind == "account" and is_whose):
        if line.first("which").text.lower() == "whose":
            line.drop(*line.all("count"))  # "whose number is"
        return _added(line, Phrase("party"))
    if not line.first("where") or phrase.where:
        return named[0] if phrase.where or line.first("field", "dimension:currency") else None
    if any(token.text.lower().startswith("liv") for token in line.all("resident")):
        return _added(line, Phrase("identifier", where=[equals("kind", "address")]))
    if line.first("resident", "lead:from"):
        line.append(Token("field", "country"))
    return named[0] if line.first("field") else None


def _added(line: Line, phrase: Phrase) -> Token:
    line.insert(0, Token("phrase", phrase, "who"))
    return line[0]
