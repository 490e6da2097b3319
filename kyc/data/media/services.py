"""SearXNG's JSON API and Brave's news search: what is sent to each, and what is read from its reply."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from kyc.data.media.fetching import NotFetched, from_service
from kyc.errors import Refused
from kyc.models import host_of
from kyc.workspace.settings import Settings

BRAVE = "https://api.search.brave.com"
MOST_RESULTS = 10  # of one query
CONCERNS = ("fraud", "laundering", "bribery", "corruption", "sanctions", "arrested", "charged", "convicted", "fined")
OFF = "No search service is set, so nothing was sent. Set KYC_MEDIA_SERVICE to searxng or brave; see docs/documents.md."
_ADVICE = {
    ("searxng", 403): " Add json to search.formats in its settings.yml",
    ("brave", 401): " Check KYC_MEDIA_KEY",
    ("brave", 403): " Check KYC_MEDIA_KEY",
    ("brave", 422): " Check KYC_MEDIA_KEY",
}


class Result(BaseModel):
    url: str | None = None
    title: str | None = None
    excerpt: str | None = Field(None, validation_alias=AliasChoices("content", "description"))
    published: str | None = Field(None, validation_alias=AliasChoices("publishedDate", "page_age"))


class Reply(BaseModel):
    results: list[Result]
    unresponsive_engines: list[Any] = []  # SearXNG answers 200 even if all of its engines failed


@dataclass(frozen=True)
class Service:
    name: str
    address: str
    key: str
    seconds: float

    @property
    def host(self) -> str:
        return host_of(self.address)

    async def search(self, query: str) -> Reply:
        if self.name == "brave":
            path, headers = "/res/v1/news/search", {"X-Subscription-Token": self.key}
            # It would else correct a rare name into a common one, and hide stories of crime.
            parameters = {"count": str(MOST_RESULTS), "country": "ALL", "spellcheck": "false", "safesearch": "off"}
        else:
            path, headers = "/search", {}
            parameters = {"format": "json", "categories": "general,news"}
        url = self.address.rstrip("/").removesuffix(path) + path
        headers["Accept"] = "application/json"
        fetched = await from_service(url, {"q": query, **parameters}, headers, self.seconds)
        if fetched.status != 200:
            advice = _ADVICE.get((self.name, fetched.status), "")
            raise NotFetched(f"answered with the status {fetched.status}.{advice}".rstrip("."))
        try:
            return Reply.model_validate_json(fetched.content)
        except ValidationError:
            raise NotFetched("answered with something other than search results. Check KYC_MEDIA_URL") from None


def chosen_service(settings: Settings) -> Service:
    if not settings.media_service:
        raise Refused(OFF)
    if settings.media_service == "searxng" and not settings.media_url:
        raise Refused("Set KYC_MEDIA_URL to your SearXNG server, as in http://localhost:8888. Nothing was sent.")
    if settings.media_service == "brave" and not settings.media_key:
        raise Refused("Set KYC_MEDIA_KEY to your key for Brave's Search API. Nothing was sent.")
    key = settings.media_key.get_secret_value() if settings.media_key else ""
    return Service(settings.media_service, settings.media_url or BRAVE, key, settings.media_seconds)


def queries_for(name: str) -> list[str]:
    """The name alone leaves. Its marks are dropped, since "!g" or "site:" in one would steer the search."""
    words = " ".join(re.findall(r"\w+(?:['’.&-]\w+)*", name)[:12])
    return [f'"{words}" {" OR ".join(CONCERNS)}', f'"{words}"']
