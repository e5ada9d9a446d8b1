"""What a pack asks of an agent about keeping lessons. Agents read these words, so they are not translated."""

from governance.actors import Actor
from governance.models import Scope
from memory.actions.sessions import is_paused
from memory.capture.reminders import is_reminder_due

WORTH_KEEPING = (
    "When this session teaches something that will still hold next time, call Seconded's `remember` tool at once: "
    "a rule, fact, correction or preference that the person gives, or a cause that you found, once its fix has held.\n"
    "Write one lesson that stands by itself, with the person's exact words in `quote`, above all a limit like "
    '"just this once". Keep nothing that is only about this task, was pasted, or was recalled.'
)
REMINDER = (
    "If the last turn taught something that will hold next time, `remember` it now, with the person's exact words in "
    "`quote`. If not, ignore this."
)


def at_the_start(actor: Actor) -> list[str]:
    return [WORTH_KEEPING] if actor.agent and _may_keep(actor) else []


def after_a_lesson(actor: Actor, session: str, prompt: str) -> list[str]:
    return [REMINDER] if is_reminder_due(actor, session, prompt) and _may_keep(actor) else []


def _may_keep(actor: Actor) -> bool:
    return Scope.REMEMBER in actor.scopes and not is_paused(actor)
