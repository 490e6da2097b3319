"""Settings: a flag wins over the environment, which wins over `.env` in the current folder."""

import getpass
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from dotenv import dotenv_values
from platformdirs import user_cache_path, user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, DotEnvSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from kyc.errors import UsageError

_JAVA_SIZE = r"^[1-9]\d*[mMgG]$"


def default_home() -> Path:
    return user_data_path("kyc-agent", False) / "default"


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user id may have no name
        return "analyst"


def variable(field: str) -> str:
    """A setting's name in capitals, with `KYC_` before it unless another product owns the name."""
    if field.startswith(("neo4j_", "ollama_", "openai_")):
        return field.upper()
    return f"KYC_{field.upper()}"


class _LiteralDotEnv(DotEnvSettingsSource):
    """Doesn't expand `${…}`, which may be part of a password."""

    def _read_env_file(self, file_path: Path) -> Mapping[str, str | None]:
        return dotenv_values(file_path, encoding="utf-8-sig", interpolate=False)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(frozen=True, extra="ignore", alias_generator=variable, case_sensitive=True)

    home: Path = Field(default_factory=default_home)
    cache: Path = Field(default_factory=lambda: user_cache_path("kyc-agent", False))
    user: str = Field(default_factory=_login_name)
    debug: bool = False
    allow_writes: bool = False

    neo4j_uri: str | None = None
    neo4j_username: str = "neo4j"
    neo4j_password: SecretStr = SecretStr("")
    neo4j_database: str | None = None
    db_heap: str = Field("1g", pattern=_JAVA_SIZE)
    db_page_cache: str = Field("1g", pattern=_JAVA_SIZE)
    maven_mirror: str | None = None

    mcp_server: Literal["neo4j-mcp-server", "mcp-neo4j-cypher"] = "neo4j-mcp-server"
    query_seconds: float = Field(30, gt=0)
    max_rows: int = Field(1000, ge=1, le=100_000)

    model: str | None = None
    model_seconds: float = Field(300, gt=0)
    context_tokens: int | None = Field(None, ge=2048)
    cypher_model: str = "ed-neo4j/t2c-gemma3-4b-it-q8_0-35k"
    embedding_folder: Path | None = None
    ranking_folder: Path | None = None
    ollama_host: str = "127.0.0.1:11434"
    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None
    openai_api: Literal["responses", "chat"] | None = None

    media_service: Literal["searxng", "brave"] | None = None
    media_url: str | None = Field(None, pattern=r"^https?://[^/@\s]+(/\S*)?$")
    media_key: SecretStr | None = None
    media_seconds: float = Field(20, gt=0)

    investigator: Literal["playbooks", "agent", "specialists"] = "agent"

    currency: str = Field("USD", pattern=r"^[A-Z]{3}$")
    timezone: str = "UTC"

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, _LiteralDotEnv(settings_cls, ".env")

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        """So `NEO4J_URI= kyc` turns off what `.env` sets."""
        return {name: value for name, value in values.items() if value not in ("", None)}

    @field_validator("home", "cache", "embedding_folder", "ranking_folder")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("model")
    @classmethod
    def _known_kind(cls, model: str | None) -> str | None:
        kind, _, name = (model or "").partition(":")
        if model not in (None, "builtin") and not (kind in ("openai", "ollama") and name):
            raise ValueError("use builtin, ollama:NAME or openai:NAME")
        return model

    @field_validator("neo4j_uri")
    @classmethod
    def _no_login_in_uri(cls, uri: str | None) -> str | None:
        if uri and urlsplit(uri).username:
            raise ValueError("put the login in NEO4J_USERNAME and NEO4J_PASSWORD, not in the address")
        return uri


def load_settings(allow_writes: bool | None = False, **flags: Any) -> Settings:
    given = {variable(name): value for name, value in flags.items() if value is not None}
    # Writes are opened by the flag alone, never by a variable left over in a shell.
    given[variable("allow_writes")] = bool(allow_writes)
    try:
        return Settings(**given)
    except UnicodeDecodeError:
        raise UsageError("The file .env is not UTF-8 text. Save it as UTF-8.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if name in given:
            name = "--" + name.removeprefix("KYC_").lower()
        raise UsageError(f"{name} is not valid: {problem['msg'].removeprefix('Value error, ')}.") from None
