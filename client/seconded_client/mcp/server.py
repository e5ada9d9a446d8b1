"""What both transports share: an MCP server that lists the tools, and checks each call before it is passed on."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from jsonschema import Draft202012Validator  # type: ignore[import-untyped]
from jsonschema.exceptions import best_match  # type: ignore[import-untyped]
from mcp import MCPError, types
from mcp.server.lowlevel import Server

from seconded_client.context import merged
from seconded_client.masking import mask, mask_value
from seconded_client.mcp.tools import INSTRUCTIONS, TOOLS
from seconded_client.privacy import without_private, without_secrets_or_private
from seconded_client.types import Json

MAX_REFUSAL = 2000

Call = Callable[[str, Json], Awaitable[types.CallToolResult]]


def server_for(call: Call) -> Server[Any]:
    """`call` gets a tool's name, and arguments that fit its schema and hold no secret and no private span."""

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(TOOLS.values()))

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are: {', '.join(TOOLS)}.")
        # Many models send null for an option that they do not use.
        arguments = {name: value for name, value in (params.arguments or {}).items() if value is not None}
        if complaint := _complaint(TOOLS[params.name], arguments):
            return refusal(complaint)
        return await call(params.name, {name: masked_arguments(value) for name, value in arguments.items()})

    return Server(
        "seconded",
        title="Seconded",
        version=_version(),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def refusal(why: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=mask(why[:MAX_REFUSAL]))], is_error=True)


def takes_argument(tool: str, argument: str) -> bool:
    return argument in TOOLS[tool].input_schema["properties"]


def with_context(tool: str, arguments: Json, context: Mapping[str, str]) -> Json:
    """Put a default context under the call's own. An empty value there takes its key away."""
    # Reviewers read a report, so it gets only its receipt's place unless the caller says more.
    if not takes_argument(tool, "context") or (tool == "report_outcome" and "context" not in arguments):
        return arguments
    return arguments | {"context": merged(masked_arguments(dict(context)), arguments.get("context", {}))}


def masked_arguments(value: Any) -> Any:
    match value:
        case str():
            return without_secrets_or_private(value)
        case list():
            return list(map(masked_arguments, value))
        case dict():
            return {masked_arguments(key): mask_value(key, without_private(each)) for key, each in value.items()}
    return value


def _complaint(tool: types.Tool, arguments: Json) -> str:
    known = tool.input_schema["properties"]
    if unknown := sorted(set(arguments) - set(known)):
        return f"Unknown argument: {', '.join(unknown[:10])}. The arguments are: {', '.join(known)}."
    if error := best_match(Draft202012Validator(tool.input_schema).iter_errors(arguments)):
        path = ".".join(map(str, error.absolute_path))
        # The library's own words for a wrong type open with the value, which may be long.
        cause = f"must be of type {error.validator_value}" if error.validator == "type" else error.message
        return f"{path}: {cause}." if path else f"{cause}."
    return ""


@cache
def _version() -> str:
    try:
        return version("seconded-client")
    except PackageNotFoundError:
        return version("seconded")
