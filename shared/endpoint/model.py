"""`ChatOpenAI` with its four I/O methods routed through one checked exchange.

The OpenAI SDK is bypassed because it adds ambient `OPENAI_*` headers, keeps the key in its
exceptions, and hides keep-alive bytes from any deadline.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from langchain_core.language_models import LangSmithParams
from langchain_core.language_models.chat_models import agenerate_from_stream, generate_from_stream
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from pydantic import Field, InstanceOf, SecretStr, model_validator

from shared.endpoint.connection import Endpoint
from shared.endpoint.exchange import PROVIDER, Exchange
from shared.endpoint.response_format import apply_response_format

Messages = list[BaseMessage]
Stop = list[str] | None


class EndpointModel(ChatOpenAI):
    endpoint: InstanceOf[Endpoint] = Field(exclude=True, repr=False)
    use_responses_api: bool | None = False
    stream_usage: bool | None = True

    @model_validator(mode="before")
    @classmethod
    def validate_temperature(cls, values: dict[str, Any]) -> Any:
        """Replaces the stock validator, which guesses from the model's name."""
        return values

    @model_validator(mode="after")
    def validate_environment(self) -> Self:
        """Replaces the stock validator, which builds SDK clients from `OPENAI_*` variables."""
        self.openai_api_base = self.endpoint.address
        self.openai_api_key = SecretStr(self.endpoint.key)
        self.openai_proxy = None
        _ = self._serialized  # LangChain caches this on first use, which races between threads
        return self

    @property
    def window(self) -> int:
        return (self.profile or {}).get("max_input_tokens") or self.endpoint.profile.default_window

    @property
    def can_force_tool_choice(self) -> bool:
        dialect = self.endpoint.profile
        if dialect.forced_tool_choice == "thinking_off":
            return dialect.thinking_off.items() <= (self.extra_body or {}).items()
        return dialect.forced_tool_choice == "yes"

    def with_structured_output(self, schema: Any = None, **kwargs: Any) -> Any:
        """As in stock, except that half a JSON object is an error instead of being closed."""
        return super().with_structured_output(schema, whole_json=True, **kwargs)

    def _generate(
        self, messages: Messages, stop: Stop = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        return generate_from_stream(self._run(self._exchange(messages, stop, kwargs, stream=False)))

    async def _agenerate(
        self, messages: Messages, stop: Stop = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        exchange = self._exchange(messages, stop, kwargs, stream=False)
        return await agenerate_from_stream(self._arun(exchange))

    def _stream(
        self, messages: Messages, stop: Stop = None, run_manager: Any = None, **kwargs: Any
    ) -> Iterator[ChatGenerationChunk]:
        return self._run(self._exchange(messages, stop, kwargs, stream=True))

    def _astream(
        self, messages: Messages, stop: Stop = None, run_manager: Any = None, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        return self._arun(self._exchange(messages, stop, kwargs, stream=True))

    def _run(self, exchange: Exchange) -> Iterator[ChatGenerationChunk]:
        for pause, request in exchange.attempts():
            time.sleep(pause)
            with exchange.attempt(), self.endpoint.send(request) as response:
                reply = exchange.start(response)
                for data in response.iter_bytes():
                    yield from exchange.feed(data)
                    if reply.done:
                        break
                yield from exchange.finish()

    async def _arun(self, exchange: Exchange) -> AsyncIterator[ChatGenerationChunk]:
        for pause, request in exchange.attempts():
            await asyncio.sleep(pause)
            with exchange.attempt():
                async with await self.endpoint.asend(request) as response:
                    reply = exchange.start(response)
                    async for data in response.aiter_bytes():
                        for chunk in exchange.feed(data):
                            yield chunk
                        if reply.done:
                            break
                    for chunk in exchange.finish():
                        yield chunk

    def _exchange(
        self, messages: Messages, stop: Stop, kwargs: dict[str, Any], *, stream: bool
    ) -> Exchange:
        dialect = self.endpoint.profile
        options = self._get_request_payload([], stop=stop, **kwargs)
        if cap := options.pop("max_completion_tokens", None):
            options[dialect.output_cap_field] = cap
        options |= options.pop("extra_body", None) or {}
        options["extra_headers"] = {
            **(self.default_headers or {}),
            **options.get("extra_headers", {}),
        }
        for name in ("stream", "stream_options", "stream_usage", "timeout"):
            options.pop(name, None)
        if stream:
            options |= {"stream": True, "stream_options": {"include_usage": True}}
        return Exchange(
            self.endpoint,
            apply_response_format(messages, options, dialect),
            {name: value for name, value in options.items() if value not in (None, [])},
            retries=self.max_retries or 0,
            window=self.window,
            can_force=self.can_force_tool_choice,
        )

    def _get_ls_params(self, stop: Stop = None, **kwargs: Any) -> LangSmithParams:
        # As "openai", a gateway alias such as gpt-5-codex would get OpenAI's prompts by its name.
        return {**super()._get_ls_params(stop, **kwargs), "ls_provider": PROVIDER}
