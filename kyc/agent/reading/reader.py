"""From a question to a plan: tool calls, a summary, or a question back.

A reading runs only if every content word is accounted for and it has no rival. Else the readings are offered by number.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from kyc.agent.conversation import Turn
from kyc.agent.reading import namesakes, replies
from kyc.agent.reading.investigations import Investigations, known_words, signs_of, words_of_the_tools
from kyc.agent.reading.mentions import Known, Mention
from kyc.agent.reading.plans import Plan, Planner, words_wanted
from kyc.agent.reading.query.context import Context
from kyc.agent.reading.query.readings import Reading
from kyc.agent.reading.question import Question, asks_to_correct, asks_to_store, parse
from kyc.agent.reading.weighing import Weighing
from kyc.agent.reading.words.spelling import Speller
from kyc.agent.reading.words.tokens import Unclear
from kyc.agent.reading.words.vocabulary import Vocabulary
from kyc.domain.query.parts import Query, among
from kyc.errors import ModelError
from kyc.graph.state import read_state
from kyc.text import listing
from kyc.tools.core.arguments import Refers, marks
from kyc.tools.core.definition import AnyTool
from kyc.tools.queries.resolving import load_catalogue
from kyc.workspace import Workspace
from kyc.workspace.kept import Kept

MOST_NAMESAKES = 9
MAX_WORDS = 150  # of a question that is composed; a note or a Cypher statement may be longer
_LISTS_NAMESAKES = re.compile(
    r"\bids\b|\b(?:\w+s|people|everyone|anyone) (?:are |is )?(?:called|named|with the name)\b"
)
_TAKES_A_NAME_AS_TYPED = re.compile(r"\b(?:search|named|called|surname|compare|fuzzy)\b")
_ENDS_IN_IT = re.compile(r"(?i)\b(?:it|that|this)\W*$")
_ASKS_ANEW = re.compile(r"(?i)\b(?:how|what|who|which|show|list)\b")
_AROUND_A_NAME = re.compile(r"(?i)\b(?:i mean\w*|the|one|sorry|no|yes)\b|\W")
_PICK = re.compile(
    r"(?:(?:run|number|option|no\.?|#) ?)?(?P<number>[1-9])\W*"
    r"|(?:y|yes|yeah|yep|ok|okay|sure|go ahead|do it|run it)(?:,? please)?\W*",
    re.IGNORECASE,
)


class Reader:
    def __init__(self, tools: dict[str, AnyTool], workspace: Workspace) -> None:
        self.tools = tools
        self._workspace = workspace
        self._graph = workspace.graph
        self._known: tuple[Vocabulary, Speller] | None = None

    def plan(self, text: str, turns: Sequence[Turn]) -> Plan:
        self._learn_the_bank()
        question = self._parse(text)
        return self._answer_to_us(question, turns) or self._plan(question, turns)

    def with_ids(self, text: str, turns: Sequence[Turn]) -> str:
        """The question for a model that sees no conversation: with the ids that its pronouns stand for."""
        investigations = Investigations(self._parse(text), self._planner(turns).context, self._graph)
        calls = investigations.fill(self.tools["generate_cypher"]).calls
        return str(calls[0]["question"]) if calls else text

    def _learn_the_bank(self) -> None:
        """Again whenever its data has changed."""
        catalogue = load_catalogue(self._graph, Kept(self._graph, self._workspace.folder))
        if self._known and self._vocabulary.catalogue.profile == catalogue.profile:
            return
        vocabulary = Vocabulary(catalogue)
        words = [*vocabulary.words, *known_words(), *words_of_the_tools(self.tools), *catalogue.profile.reference_words]
        self._known = vocabulary, Speller(words, lambda: self._dictionary)

    @property
    def _vocabulary(self) -> Vocabulary:
        assert self._known
        return self._known[0]

    @cached_property
    def _dictionary(self) -> Collection[str]:
        try:
            return self._workspace.embedder.load().words()
        except ModelError as error:
            self._workspace.progress.say(f"Slips of spelling are not mended. {error}")
            return ()

    def _parse(self, text: str) -> Question:
        assert self._known
        vocabulary, speller = self._known
        known = Known(lambda word: word.lower() in known_words() or vocabulary.knows(word), vocabulary.outsiders_named)
        question = parse(text, self._graph, speller, known)
        return namesakes.settled(question, self._graph, vocabulary)

    def _planner(self, turns: Sequence[Turn]) -> Planner:
        was_declined = bool(turns) and _was_declined(turns[-1])
        if was_declined and not turns[-1].evidence and self._parse(turns[-1].question).mentions:
            turns = []  # "her" is whoever was just asked about in vain, and never the customer before
        return Planner(self.tools, self._graph, Context(self._vocabulary, turns, was_declined))

    def _plan(self, question: Question, turns: Sequence[Turn]) -> Plan:
        planner = self._planner(turns)
        if tool := self._by_form(question):
            return planner.run(Investigations(question, planner.context, self._graph).fill(tool), question)
        if reply := replies.plain_reply(question.wording):
            return Plan(reply=reply)
        if replies.asks_for_summary(question.wording):
            return Plan(summary_words=words_wanted(question))
        if len(question.wording.split()) > MAX_WORDS:
            return Plan(reply=f"I can't read a question of more than {MAX_WORDS} words. Ask one thing at a time.")
        try:
            plan = self._about_namesakes(question, turns, planner) or Weighing(planner).plan(question)
        except Unclear as unclear:
            return Plan(reply=str(unclear))
        return self._with_the_documents(plan, question, planner)

    def _with_the_documents(self, plan: Plan, question: Question, planner: Planner) -> Plan:
        """Words that the data doesn't have may be in a document. After a passage, so may "Who sent it?"."""
        last = planner.context.last_call
        points_at_a_passage = last and last.name == "search_documents" and _ENDS_IN_IT.search(question.wording)
        is_in_doubt = plan.unplaced or (points_at_a_passage and plan.tool == "query_records" and not plan.reply)
        if not (is_in_doubt and "search_documents" in self.tools and read_state(self._graph).documents):
            return plan
        reading = Investigations(question, planner.context, self._graph).fill(self.tools["search_documents"])
        search = planner.run(reading, question) if reading.calls else None
        if not search or search.reply:
            return plan
        offers = [search, *plan.offers] if plan.unplaced else [search, plan]
        opening = replies.not_in_the_records(plan.unplaced) if plan.unplaced else replies.RIVALS
        reply = replies.numbered(opening, [offer.reading for offer in offers])
        return Plan(search.tool, reply=reply, offers=offers, unplaced=plan.unplaced)

    def _by_form(self, question: Question) -> AnyTool | None:
        """Cypher and requests to store are told by their form."""
        if question.cypher:
            writes = re.search(r"\b(?:create|merge|set|delete|remove|drop|insert)\b", question.cypher, re.IGNORECASE)
            return self.tools["write_cypher" if writes and "write_cypher" in self.tools else "read_cypher"]
        if asks_to_correct(question.text):
            return self.tools["correct_memory"]
        return self.tools["create_memory"] if asks_to_store(question.text) else None

    def _about_namesakes(self, question: Question, turns: Sequence[Turn], planner: Planner) -> Plan | None:
        unsure = next((mention for mention in question.mentions if mention.namesakes), None)
        wording = question.wording.lower()
        if not unsure:
            return None
        if len(question.mentions) == 1 and _LISTS_NAMESAKES.search(wording) and "how m" not in wording:
            listed = Query(subject="parties", where=[among("id", [one.id for one in unsure.namesakes])])
            return planner.run(Reading("query_records", [listed.written()]), question)
        if _TAKES_A_NAME_AS_TYPED.search(wording) or signs_of(self.tools["screen_name"]).pattern.search(wording):
            return None
        return self._ask_which(question, unsure, turns)

    def _ask_which(self, question: Question, unsure: Mention, turns: Sequence[Turn]) -> Plan:
        shown = unsure.namesakes[:MOST_NAMESAKES]
        # The others are settled once this one is, so that the work doesn't multiply.
        is_last = sum(bool(mention.namesakes) for mention in question.mentions) == 1
        plans = [self._plan(namesakes.choose(question, unsure, one), turns) for one in shown if is_last]
        if plans and plans[0].reply and not plans[0].offers:
            return plans[0]
        titles = [f"{one.name} ({', '.join([one.id, *one.traits])})" for one in shown]
        opening = f"Several share that name, so I can't tell whom you mean by “{unsure.typed}”."
        if len(unsure.namesakes) > len(shown):
            opening += f" These are {len(shown)} of them; give more of the name for another."
        if not plans:
            return Plan(reply=f"{opening} Ask again with one of the ids: {listing(titles, last='or')}.")
        return Plan(plans[0].tool or "query_records", reply=replies.numbered(opening, titles), offers=plans)

    def _answer_to_us(self, question: Question, turns: Sequence[Turn]) -> Plan | None:
        """A number, a yes or a name, in reply to our question back. What was offered is worked out again."""
        if not turns or turns[-1].question.startswith("/"):
            return None
        last, earlier = turns[-1], turns[:-1]
        awaited = last.answer.awaiting if last.answer else None
        if not (awaited or (last.evidence and last.evidence[-1].status == "refused")):
            return None
        asked = self._parse(last.question)
        if pick := _PICK.fullmatch(question.text):
            offers = self._plan(asked, earlier).offers
            place = int(pick["number"] or 1) - 1
            return offers[place] if place < len(offers) and (pick["number"] or len(offers) == 1) else None
        if settled := self._with_whom_was_meant(asked, question):
            return self._plan(settled, earlier)
        tool = self.tools.get(awaited or "")
        if tool and _is_only_names(question) and not asked.mentions and _takes_entities(tool):
            planner = self._planner(earlier)
            filled = Investigations(replace(asked, mentions=question.mentions), planner.context, self._graph).fill(tool)
            return planner.run(filled, asked)
        return None

    def _with_whom_was_meant(self, asked: Question, reply: Question) -> Question | None:
        unsure = next((one for one in asked.mentions if one.namesakes or not one.is_placed), None)
        if not unsure:
            return None
        names_one = reply.mentions and reply.mentions[0].text in [subject.id for subject in unsure.namesakes]
        if _is_only_names(reply) or (names_one and not _ASKS_ANEW.search(reply.text)):
            return replace(asked, mentions=[reply.mentions[0] if one == unsure else one for one in asked.mentions])
        said = re.sub(r"(?i)^\W*(?:(?:i mean\w*|sorry)\W+)*", "", reply.text)
        found = namesakes.singled_out(unsure, said, self._graph, self._vocabulary) if unsure.namesakes else None
        return namesakes.choose(asked, unsure, found[0]) if found else None


def _is_only_names(question: Question) -> bool:
    return bool(question.mentions) and not _AROUND_A_NAME.sub("", question.wording)


def _takes_entities(tool: AnyTool) -> bool:
    return any(marks(tool.arguments, name, Refers) for name in tool.arguments.model_fields)


def _was_declined(turn: Turn) -> bool:
    if turn.question.startswith("/") or any(item.ok for item in turn.evidence):
        return False
    return not turn.answer or turn.answer.prose != replies.HELP
