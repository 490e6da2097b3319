"""OpenAI and Azure through the Responses API, or any Chat Completions server named by OPENAI_BASE_URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openai
from agents import Model, ModelBehaviorError, ModelSettings, OpenAIChatCompletionsModel, OpenAIResponsesModel, Usage
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from kyc.agent.providers.base import BadReply
from kyc.errors import ModelError, first_line
from kyc.models import Complete, Completion, host_of, is_this_machine, without_thinking
from kyc.workspace.settings import Settings

OPENAI_HOSTS = (".api.openai.com", ".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


def _options(settings: Settings) -> dict[str, Any]:
    if not (settings.openai_api_key or settings.openai_base_url):
        raise ModelError("An openai: model needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own.")
    key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else "none"
    return {"api_key": key, "base_url": settings.openai_base_url, "timeout": settings.model_seconds, "max_retries": 2}


def _trusts_proxy(settings: Settings) -> bool:
    return not (settings.openai_base_url and is_this_machine(settings.openai_base_url))


def async_client(settings: Settings) -> openai.AsyncOpenAI:
    http = openai.DefaultAsyncHttpxClient(trust_env=_trusts_proxy(settings))
    return openai.AsyncOpenAI(**_options(settings), http_client=http)


def uses_responses(settings: Settings) -> bool:
    """OpenAI's newer models refuse tools over Chat Completions while they reason. Other servers often have no other."""
    if settings.openai_api:
        return settings.openai_api == "responses"
    return _is_openai(settings)


def _is_openai(settings: Settings) -> bool:
    return not settings.openai_base_url or f".{host_of(settings.openai_base_url)}".endswith(OPENAI_HOSTS)


def model_settings(settings: Settings) -> ModelSettings:
    """Chat Completions stores nothing unless asked to, and Gemini and Mistral refuse the very word."""
    return ModelSettings(store=False if uses_responses(settings) or _is_openai(settings) else None)


def _check_finish(reason: str | None, usage: Usage | None = None) -> None:
    if reason in ("length", "model_length", "max_output_tokens"):
        raise BadReply("was cut off", usage)
    if reason == "content_filter":
        raise BadReply("was stopped by its provider's content filter", usage, may_retry=False)
    if reason == "error":
        raise BadReply("ended in an error at its provider", usage)


def _check_completion(completion: ChatCompletion, settings: Settings) -> None:
    """The SDK passes off a reply that was cut or filtered as a whole one."""
    if not getattr(completion, "choices", None):  # some gateways send their error with HTTP 200
        cause = _cause(getattr(completion, "error", None) or "its reply was empty", settings)
        raise ModelError(f"{_server(settings)} failed: {cause}. Ask again.")
    used = completion.usage
    usage = Usage(input_tokens=used.prompt_tokens or 0, output_tokens=used.completion_tokens or 0) if used else None
    _check_finish(completion.choices[0].finish_reason, usage)


def _check_response(response: Response, settings: Settings) -> None:
    if response.status == "failed":
        cause = _cause(response.error.message if response.error else "no reason was given", settings)
        raise ModelError(f"{_server(settings)} failed: {cause}. Ask again.")
    if response.status == "incomplete":
        details = response.incomplete_details
        _check_finish("content_filter" if details and details.reason == "content_filter" else "length")


class _ChatCompletions(OpenAIChatCompletionsModel):
    settings: Settings

    async def _fetch_response(self, *args: Any, **kwargs: Any) -> Any:
        with translated(self.settings):
            completion = await super()._fetch_response(*args, **kwargs)
        _check_completion(completion, self.settings)
        return completion


class _Responses(OpenAIResponsesModel):
    settings: Settings

    async def _fetch_response(self, *args: Any, **kwargs: Any) -> Any:
        try:
            with translated(self.settings):
                response = await super()._fetch_response(*args, **kwargs)
        except ModelBehaviorError as error:  # newer SDKs check the status themselves, and keep only its words
            if "incomplete" in error.message:
                _check_finish("content_filter" if "content_filter" in error.message else "length")
            cause = _cause(error.message, self.settings)
            raise ModelError(f"{_server(self.settings)} failed: {cause}. Ask again.") from error
        _check_response(response, self.settings)
        return response


def openai_model(name: str, settings: Settings, client: openai.AsyncOpenAI) -> Model:
    model = _Responses(name, client) if uses_responses(settings) else _ChatCompletions(name, client)
    model.settings = settings
    return model


def completer(name: str, settings: Settings) -> Complete:
    def complete(messages: Any) -> Completion:
        http = openai.DefaultHttpxClient(trust_env=_trusts_proxy(settings))
        with translated(settings), openai.OpenAI(**_options(settings), http_client=http) as client:
            try:
                return _complete(client, name, messages, settings)
            except BadReply as bad:
                return Completion("", bad.usage.input_tokens, bad.usage.output_tokens, bad.fault)

    return complete


def _complete(client: openai.OpenAI, name: str, messages: Any, settings: Settings) -> Completion:
    if uses_responses(settings):
        response = client.responses.create(model=name, input=messages, store=False)
        _check_response(response, settings)
        used = (response.usage.input_tokens, response.usage.output_tokens) if response.usage else (0, 0)
        return Completion(response.output_text, *used)
    reply = client.chat.completions.create(model=name, messages=messages)
    _check_completion(reply, settings)
    used = (reply.usage.prompt_tokens, reply.usage.completion_tokens) if reply.usage else (0, 0)
    return Completion(without_thinking(reply.choices[0].message.content or "")[0], *used)


def _server(settings: Settings) -> str:
    return host_of(settings.openai_base_url) if settings.openai_base_url else "OpenAI"


def _cause(body: object, settings: Settings) -> str:
    """The server's own words. Gemini wraps them in a list, Mistral calls them a detail, and proxies send text."""
    while isinstance(body, dict | list) and body:
        if isinstance(body, list):
            body = body[0]
        elif key := next((key for key in ("error", "message", "detail", "msg") if body.get(key)), None):
            body = body[key]
        else:
            break
    text = str(body or "no reason was given")
    if settings.openai_api_key:
        text = text.replace(settings.openai_api_key.get_secret_value(), "…")
    return first_line(" ".join(text.split()), 300)


@contextmanager
def translated(settings: Settings) -> Iterator[None]:
    server = _server(settings)
    try:
        yield
    except openai.APITimeoutError as error:
        raise ModelError(f"{server} gave no answer in time. Ask again, or raise KYC_MODEL_SECONDS.") from error
    except openai.APIConnectionError as error:
        raise ModelError(f"The model server {server} can't be reached or hung up. Ask again.") from error
    except openai.AuthenticationError as error:  # its message quotes part of the key
        raise ModelError(f"{server} refused the key (HTTP 401). Check OPENAI_API_KEY.") from error
    except openai.RateLimitError as error:
        cause = _cause(error.body, settings)
        raise ModelError(f"{server} is limiting requests (HTTP 429): {cause}. Wait, or check your quota.") from error
    except openai.APIStatusError as error:
        raise ModelError(f"{server} failed with HTTP {error.status_code}: {_cause(error.body, settings)}.") from error
