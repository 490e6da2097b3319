"""The one id of an account, however a file spells it."""

from functools import cached_property, lru_cache

from kyc.domain.accounts import as_iban
from kyc.graph.connection import Graph

ODD_SPELLINGS = """
MATCH (a:Account) WHERE a.id =~ '(?i)[a-z]{2}[0-9]{2}.{11,}'
WITH a.id AS id, toUpper(replace(replace(a.id, ' ', ''), '-', '')) AS compact WHERE id <> compact
RETURN id, EXISTS { (:Account {id: compact}) } AS has_twin ORDER BY id
"""


class AccountIds:
    """An IBAN is written without spaces and in capitals, unless the graph has it in another spelling already."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.spelled = lru_cache(maxsize=50_000)(self._spelled)

    @cached_property
    def _stored(self) -> dict[str, str]:
        stored = {}
        for row in self._graph.read(ODD_SPELLINGS):
            stored[row["id"]] = row["id"]
            if (iban := as_iban(row["id"])) and not row["has_twin"]:
                stored.setdefault(iban, row["id"])
        return stored

    def _spelled(self, written: str) -> str:
        iban = as_iban(written)
        if not iban:
            return written
        return self._stored.get(written) or self._stored.get(iban, iban)
