"""Send a JSON schema in the way that the profile's endpoint understands."""

import json
from typing import Any

from langchain_core.messages import BaseMessage, SystemMessage
from langchain_core.utils.function_calling import convert_to_json_schema

from shared.profiles import Profile


def apply_response_format(
    messages: list[BaseMessage], options: dict[str, Any], profile: Profile
) -> list[BaseMessage]:
    """Rewrite `options["response_format"]`, and return the messages to send with it."""
    wanted = options.get("response_format")
    if isinstance(wanted, type):
        schema = {"name": wanted.__name__, "schema": convert_to_json_schema(wanted)}
        wanted = options["response_format"] = {"type": "json_schema", "json_schema": schema}
    if wanted and wanted["type"] == "json_schema" and profile.structured_output == "json_mode":
        options["response_format"] = {"type": "json_object"}
        text = json.dumps(wanted["json_schema"]["schema"], ensure_ascii=False)
        return [*messages, SystemMessage(f"Answer with one JSON object of this schema: {text}")]
    return messages
