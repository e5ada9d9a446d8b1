"""Random lives of two workspaces, checked at every step against a model of who may see and do what.

SECONDED_TEST_LIVES=40 runs that many longer ones, and SECONDED_TEST_SEED others. A failure prints its requests.
"""

import os
from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random
from uuid import uuid4

from django.db import transaction
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from tests.governance.snapshots.conftest import store  # noqa: F401
from tests.promises.moves import WEIGHTS, Moves
from tests.promises.stage import READERS, Stage

LIVES = int(os.environ.get("SECONDED_TEST_LIVES", 0))
SEED = int(os.environ.get("SECONDED_TEST_SEED", 527))
# If a change to the moves leaves one of these unreached, choose another seed.
DEEP_STATES = {
    *("published", "withheld", "an expired entry", "retracted", "corrected", "in no table", "restored"),
    *("kept from an outsider", 401, 403, 404, 409),
}
RARE_STATES = {
    *("a new version", "sign-offs cleared", "an expired memory", "flagged", "an erased text refused"),
    *("archived by a sweep", "stayed erased after a restore", "restored whole"),
}

# Hypothesis mixes larger numbers with constants from whatever source is loaded, and then a seed would not fix the run.
dice = st.tuples(*[st.integers(0, 99)] * 3).map(str).map(Random)


class Clock:
    """It stands still during a request, so that the model knows the very moment."""

    TICK = timedelta(milliseconds=1)

    def __init__(self, time_machine):
        self.time_machine = time_machine
        self.move_to(datetime(2027, 3, 1, tzinfo=UTC))

    def move_to(self, moment):
        self.now = moment
        self.time_machine.move_to(moment, tick=False)

    def tick(self, span=TICK):
        self.move_to(self.now + span)


class Life(RuleBasedStateMachine):
    def __init__(self, time_machine, reached):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.clock, self.reached, self.texts = Clock(time_machine), reached, []
        self.steps = 0
        domain = f"{uuid4().hex}.example"  # The same people are in both.
        self.stages = [Stage(name, self.clock, domain) for name in ("here", "there")]
        for stage in self.stages:
            stage.model.reached = reached

    # One rule, since Hypothesis would weigh several alike, and turn some off for a whole life.
    @rule(dice=dice)
    def step(self, dice):
        self.steps += 1
        dice.seed(f"{dice.random()} {SEED} {self.steps}")  # Hypothesis likes to repeat itself, and begins with zeros.
        [stage], [move] = dice.choices(self.stages, [7, 1]), dice.choices(list(WEIGHTS), list(WEIGHTS.values()))
        self.reached["steps"] += 1
        stage.model.now = self.clock.now
        before, nowhere = self.outlook(stage), stage.model.nowhere()

        getattr(Moves(stage, dice, self.texts), move)()

        stage.check_promotions()
        stage.check_erased(stage.model.nowhere() - nowhere)
        # Those who should notice a difference, and often anyone at all.
        changed = [who for who, pack in self.outlook(stage).items() if pack != before[who]]
        watched = [*dice.sample(changed, min(len(changed), 2)), *dice.sample(READERS, dice.random() < 0.6)]
        for who in dict.fromkeys(watched):
            env, session = dice.choice(["", "test", "prod"]), dice.choice(["", "a", "b"])
            stage.check_recall(who, env, session, acknowledge=dice.random() < 0.3)

    def outlook(self, stage):
        return {who: stage.model.is_let_in(who) and stage.model.pack(who) for who in READERS}

    def teardown(self):
        try:
            for stage in self.stages:
                stage.check_audit_chain()
        finally:
            transaction.set_rollback(True)
            self.transaction.__exit__(None, None, None)


def test_the_product_does_what_the_model_says(db, time_machine):
    reached = Counter()
    options = settings(
        max_examples=LIVES or 2,
        stateful_step_count=200 if LIVES else 75,
        phases=[Phase.generate],  # Shrinking would take hours.
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )

    run_state_machine_as_test(seed(SEED)(lambda: Life(time_machine, reached)), settings=options)

    print(dict(reached))
    assert (DEEP_STATES | RARE_STATES if LIVES else DEEP_STATES) - set(+reached) == set()
