"""What a question is read against: the bank's data, and the conversation so far."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property

from kyc.agent.conversation import Turn
from kyc.agent.reading.words.dates import PeriodReader
from kyc.agent.reading.words.vocabulary import Vocabulary
from kyc.domain.query.catalogue import Catalogue
from kyc.domain.query.parts import Query, every_condition
from kyc.tools.core.evidence import Evidence
from kyc.tools.query import QueryArguments

FRESH_DAYS = 7  # data that ends within this is current, so "last month" counts from today


@dataclass
class Context:
    vocabulary: Vocabulary
    turns: Sequence[Turn]
    was_declined: bool = False  # the last question
    notes: list[str] = field(default_factory=list)  # assumptions, to be printed with the reading

    @property
    def catalogue(self) -> Catalogue:
        return self.vocabulary.catalogue

    @property
    def last(self) -> Evidence | None:
        """The latest result. A question back in between doesn't hide it."""
        return self.last_call if self.last_call and self.last_call.ok else None

    @property
    def last_call(self) -> Evidence | None:
        """Even if it was refused."""
        return next((turn.evidence[-1] for turn in reversed(self.turns) if turn.evidence), None)

    @cached_property
    def last_query(self) -> Query | None:
        if self.last and self.last.name == "query_records":
            return Query(**dict(QueryArguments.model_validate(self.last.arguments)))
        return None

    def periods(self) -> PeriodReader:
        today = datetime.now(UTC).date()
        profile = self.catalogue.profile
        last_day = profile.last_day or today
        return PeriodReader(
            today if abs(today - last_day).days <= FRESH_DAYS else last_day, self._usual_year(), profile.first_day
        )

    def _usual_year(self) -> int | None:
        if self.last and re.match(r"\d{4}-", since := str(self.last.arguments.get("since"))):
            return int(since[:4])
        query = self.last_query
        for condition in every_condition(query.conditions if query else []):
            if condition.field == "date" and condition.op == "between":
                return date.fromisoformat(str(condition.values[0])).year
        return None
