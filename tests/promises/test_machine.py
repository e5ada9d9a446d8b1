"""Random lives of two workspaces, checked at every step against a model of who may see and do what.

They go on until each of the states below has been reached, so any seed will do.
SECONDED_TEST_LIVES=40 runs at least that many longer ones, and SECONDED_TEST_SEED others.
A failure prints its requests.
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
SEED = int(os.environ.get("SECONDED_TEST_SEED", 0))
MOST_LIVES = LIVES + 30
# Each with the moves that lead to it. Until it has been reached, they are made more often.
DEEP_STATES = {
    "published": ["propose", "submit_or_sign"],
    "withheld": ["remember_a_one_off"],
    "an expired entry": ["reach_the_next_expiry"],
    "retracted": ["retract"],
    "corrected": ["retract"],
    "in no table": ["erase"],
    "restored": ["erase", "snapshot", "restore"],
    "kept from an outsider": ["restrict_or_change_the_rule"],
    401: ["revoke_a_key", "let_someone_back"],
    403: [],
    404: [],
    409: ["submit_or_sign"],
}
RARE_STATES = {
    "a new version": ["propose_a_change"],
    "sign-offs cleared": ["edit"],
    "an expired memory": ["reach_the_next_expiry"],
    "flagged": ["retract"],
    "an erased text refused": ["erase"],
    "archived by a sweep": ["sweep"],
    "stayed erased after a restore": ["erase", "snapshot", "restore"],
    "restored whole": ["lose_the_database"],
}
GOALS = DEEP_STATES | RARE_STATES if LIVES else DEEP_STATES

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
        domain = f"{uuid4().hex}.example"  # The same people are in both.
        self.stages = [Stage(name, self.clock, domain) for name in ("here", "there")]
        for stage in self.stages:
            stage.model.reached = reached

    # One rule, since Hypothesis would weigh several alike, and turn some off for a whole life.
    @rule(dice=dice)
    def step(self, dice):
        dice.seed(
            f"{dice.random()} {SEED} {self.reached['steps']}"
        )  # Hypothesis repeats itself, and begins with zeros.
        wanted = {move for goal, moves in GOALS.items() if not self.reached[goal] for move in moves}
        weights = [weight + 8 * (move in wanted) for move, weight in WEIGHTS.items()]
        [stage], [move] = dice.choices(self.stages, [7, 1]), dice.choices(list(WEIGHTS), weights)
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
        max_examples=1,
        stateful_step_count=200 if LIVES else 75,
        phases=[Phase.generate],  # Shrinking would take hours.
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )

    while reached["lives"] < (LIVES or 2) or (GOALS.keys() - +reached and reached["lives"] < MOST_LIVES):
        reached["lives"] += 1
        life = seed(f"{SEED} {reached['lives']}")(lambda: Life(time_machine, reached))
        run_state_machine_as_test(life, settings=options)

    print(dict(reached))
    assert GOALS.keys() - +reached == set()


def test_each_goal_names_real_moves():
    assert {move for moves in (DEEP_STATES | RARE_STATES).values() for move in moves} <= set(WEIGHTS)
