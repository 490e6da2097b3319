"""Everything that can go wrong, each as one line that names the cause and the fix."""


class KycError(Exception):
    """A failure to show to the user as it stands."""


class UsageError(KycError):
    """A command was called wrongly."""


class Refused(KycError):
    """The request can't be met as asked. Nothing is broken, so in chat this is an answer."""


class NotFound(Refused):
    """An id or name isn't in the graph."""


class QueryError(Refused):
    """A Cypher statement is wrong, and a corrected one may work."""


class DatabaseError(KycError):
    """Neo4j or its MCP server failed."""


class ModelError(KycError):
    """A language or embedding model failed."""


def first_line(error: BaseException | str, limit: int = 300) -> str:
    """The part of another library's error that fits in one of our lines."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    lines = str(error).strip().splitlines()
    return lines[0][:limit].rstrip(".") if lines else type(error).__name__
