"""Ask a model for a Pydantic object. You get a valid one or an error, on any endpoint."""

import json
import re
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from langchain_core.exceptions import ContextOverflowError, ModelError, ModelInvalidRequestError
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    merge_message_runs,
)
from langchain_core.runnables import Runnable, RunnableConfig
from openai import UnprocessableEntityError
from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from shared.endpoint import BadReplyError, EndpointModel
from shared.errors import ConfigError
from shared.redaction import redact

T = TypeVar("T", bound=BaseModel)
MAX_RETRIES = 2
ERRORS_SHOWN = 10
_FENCE = re.compile(r"^```[^\n]*\n(.*?)^```", re.DOTALL | re.MULTILINE)
_THOUGHT = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class FormatError(ModelError):
    """The model never produced a valid object."""


class Formatter(Generic[T]):
    """`Formatter(model, Schema).invoke(text_or_messages)`, inside an agent or outside one."""

    def __init__(self, model: BaseChatModel, schema: type[T]) -> None:
        described = _json_schema(schema)
        self.model, self.schema = model, schema
        # In the prompt too: some servers ignore response_format, or hide it from the model.
        self.instruction = SystemMessage(
            "Reply with one JSON object of this schema, and nothing else: "
            + json.dumps(described, ensure_ascii=False, separators=(",", ":"))
        )
        name = re.sub(r"[^A-Za-z0-9_]", "_", schema.__name__)[:64]
        # Strongest first. A method that the endpoint rejects gives way to the next.
        self.methods: list[dict[str, Any]] = [
            {
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": name, "schema": described},
                }
            },
            {"response_format": {"type": "json_object"}},
            {},
        ]
        if (
            isinstance(model, EndpointModel)
            and model.endpoint.profile.structured_output == "json_mode"
        ):
            del self.methods[0]

    def invoke(
        self, prompt: str | Sequence[BaseMessage], config: RunnableConfig | None = None
    ) -> T:
        attempts = _Attempts(self, prompt)
        while True:
            try:
                reply = attempts.model.invoke(attempts.messages, config)
            except (ModelError, UnprocessableEntityError) as error:
                attempts.refused(error)
            else:
                if (result := attempts.read(reply)) is not None:
                    return result

    async def ainvoke(
        self, prompt: str | Sequence[BaseMessage], config: RunnableConfig | None = None
    ) -> T:
        attempts = _Attempts(self, prompt)
        while True:
            try:
                reply = await attempts.model.ainvoke(attempts.messages, config)
            except (ModelError, UnprocessableEntityError) as error:
                attempts.refused(error)
            else:
                if (result := attempts.read(reply)) is not None:
                    return result


class _Attempts(Generic[T]):
    """The decisions of one call. It does no I/O, so sync and async share it."""

    def __init__(self, formatter: Formatter[T], prompt: str | Sequence[BaseMessage]) -> None:
        given = [HumanMessage(prompt)] if isinstance(prompt, str) else prompt
        self.messages = merge_message_runs([formatter.instruction, *given])
        self._formatter, self._methods, self._retries = formatter, formatter.methods, 0

    @property
    def model(self) -> Runnable[LanguageModelInput, AIMessage]:
        # "nostream" keeps raw JSON out of the answer that the user sees streaming.
        return self._formatter.model.bind(**self._methods[0]).with_config(
            tags=["formatter", "nostream"]
        )

    def refused(self, error: Exception) -> None:
        if isinstance(error, BadReplyError) and self._retries < MAX_RETRIES:
            self._retries += 1  # JSON mode now and then gives an empty or endless reply
        elif len(self._methods) > 1 and _may_be_the_method(error):
            self._methods = self._methods[1:]
        else:
            raise error

    def read(self, reply: AIMessage) -> T | None:
        """The object, or None after adding the validation errors for another try."""
        self._formatter.methods = self._methods  # it was accepted, so later calls start here
        schema = self._formatter.schema
        try:
            return schema.model_validate_json(json_in(reply.text))
        except ValidationError as error:
            problems = describe_errors(error)
        if self._retries == MAX_RETRIES:
            raise FormatError(
                f"The model gave no valid {schema.__name__} in {MAX_RETRIES + 1} tries "
                f"({redact(problems)}). Make a field optional if the answer may lack it, "
                "or use a stronger model."
            )
        self._retries += 1
        self.messages += [
            AIMessage(reply.text),
            HumanMessage(f"That is not valid: {problems}. Reply with the corrected JSON object."),
        ]
        return None


def json_in(text: str) -> str:
    """The object in a reply, without the code fence or the words around it."""
    text = _THOUGHT.sub("", text)
    fenced = _FENCE.findall(text)
    body: str = fenced[0] if len(fenced) == 1 and "{" in fenced[0] else text
    return body[body.find("{") : body.rfind("}") + 1]


class _WithoutTitles(GenerateJsonSchema):
    """A generated title only repeats its field's name, and is paid for in every request."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _json_schema(schema: type[BaseModel]) -> dict[str, Any]:
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        described = schema.model_json_schema(schema_generator=_WithoutTitles)
        if described.get("type", "object") == "object":
            return described
    raise ConfigError(
        f"The schema must be a Pydantic model with named fields, not {schema!r}. "
        "Put a list or a single value in a field of one."
    )


def _may_be_the_method(error: Exception) -> bool:
    if isinstance(error, ContextOverflowError):
        return False
    # Servers word a 400 or 422 in too many ways to match. Any other status has to name the field.
    return isinstance(error, ModelInvalidRequestError | UnprocessableEntityError) or bool(
        re.search(r"response_format|json.schema|grammar", str(error), re.IGNORECASE)
    )


def describe_errors(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, each['loc'])) or 'the reply'}: {each['msg']}"[:300]
        for each in error.errors()[:ERRORS_SHOWN]
    )
