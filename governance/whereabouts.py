"""Where a caller is: the context that it declared, moved by the names that its session's commands gave."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from governance.conditions import Context, value_of
from governance.inputs.text import clean_context
from governance.models import Workspace
from language.environments import PRODUCTION
from language.place_names import environment_of, is_lax, rank
from seconded_client.moves import LOOPBACK, SERVERS, UNREADABLE, Move, declared_in, last_host, moves_in, versions_in

DECLARED = "declared"


@dataclass(frozen=True)
class Whereabouts:
    context: dict[str, str]
    source: str = DECLARED  # Or the command that decided the env, or else the instance.
    unrecognised: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        facts = {key.lower(): value for key, value in self.context.items()}
        return ", ".join(f"{key}={facts[key]}" for key in ("env", "instance", *SERVERS) if key in facts)


def locate(given: Context, workspace: Workspace) -> Whereabouts:
    """It cleans the context too. One that holds no moves is otherwise left as it is."""
    plain = declared_in(given)
    declared, sent = clean_context(plain), clean_context({key: given[key] for key in given if key not in plain})
    if not (moves := moves_in(sent)):
        return Whereabouts(declared)
    aliases, context = workspace.aliases, {key.lower(): value for key, value in declared.items()}
    envs = {move: environment_named(move.name, workspace) for move in moves}

    env, cause = _decide(context.get("env"), moves, envs, workspace)
    if cause and "env" in context:
        context = _without(context, "env", "instance", *SERVERS)
    context |= {"env": env} if env else {}

    host = last_host(moves)
    is_laxer = host and env and (its := envs[host]) and rank(its, aliases) < rank(env, aliases)
    if host and not is_laxer:
        instance = value_of("instance", context, {})
        if host.name not in LOOPBACK and instance not in (host.name, host.name.partition(".")[0]):
            context = _without(context, "instance", *SERVERS) if instance and host.is_sure else context
            if host.is_sure:
                context, cause = context | {"instance": host.name}, cause or host
        if versions := versions_in(sent):
            context, cause = context | versions, cause or host
    unrecognised = [move.name for move in moves if not envs[move] and move.name != UNREADABLE]
    return Whereabouts(context, str(cause or DECLARED), unrecognised)


def environment_named(name: str, workspace: Workspace) -> str | None:
    found = environment_of(name, workspace.environments, workspace.aliases)
    return found or ("dev" if name in LOOPBACK else None)


def _decide(
    declared: str | None, moves: Sequence[Move], envs: dict[Move, str | None], workspace: Workspace
) -> tuple[str | None, Move | None]:
    """The env, and the move that made it other than the declared one."""
    aliases = workspace.aliases
    top = rank(PRODUCTION, aliases)
    meant = declared and (environment_named(declared, workspace) or declared)
    env, cause = None, None
    for move in moves:
        if (named := envs[move]) is None:
            if not (env and rank(env, aliases) == top):
                env, cause = None, move
            continue
        held, level = env or meant, rank(named, aliases)
        # A port on this machine may be a tunnel to anywhere.
        may_loosen = move.is_sure and not (move.name in LOOPBACK and (declared or cause))
        is_stricter = level > rank(held, aliases) if held else level == top
        if is_stricter or (may_loosen and not env):
            env, cause = named, move
    if not meant:
        return env, cause
    if env is None or value_of("env", {"env": env}, aliases) == value_of("env", {"env": meant}, aliases):
        return declared, None
    return (env, cause) if is_lax(meant, aliases) or rank(env, aliases) > rank(meant, aliases) else (declared, None)


def _without(context: dict[str, str], *keys: str) -> dict[str, str]:
    return {key: value for key, value in context.items() if key not in keys}
