from assistant.models.gaps import Gap
from assistant.models.policy import AskPolicy, Spending
from assistant.models.runs import Call, CallStatus, Evidence, Run, RunQuerySet, Shortfall, Status, Step, StepKind
from assistant.models.tools import Method, Risk, Tool
