import pytest

from governance.condition_overlap import Terms, can_overlap


@pytest.mark.parametrize(
    ("one", "other", "overlap"),
    [
        ([], ["env=prod"], True),
        (["env=test"], ["env=prod"], False),
        (["env=生产"], ["env=prod|staging"], True),
        (["env!=prod"], ["env!=test"], True),
        (["env!=prod"], ["env=prod"], False),
        (["mysql<8.0"], ["mysql>=8.0"], False),
        (["mysql<=8.0"], ["mysql>=8.0.30"], True),
        (["mysql>5.7"], ["mysql<8.0"], True),
        (["mysql>8.0"], ["mysql<8.1"], False),
        (["mysql<5.7"], ["mysql<8"], True),
        (["env=test"], ["mysql>=8.0"], True),
        (["only on Tuesdays"], ["never on Tuesdays"], True),
    ],
)
def test_conditions_overlap_unless_the_machine_can_rule_it_out(one, other, overlap):
    aliases = {"生产": "prod"}

    assert can_overlap(Terms(applies_when=one), Terms(applies_when=other), aliases) is overlap
    assert can_overlap(Terms(applies_when=other), Terms(applies_when=one), aliases) is overlap


def test_an_exclusion_rules_out_what_the_other_requires():
    assert not can_overlap(Terms(not_when=["env=prod"]), Terms(applies_when=["env=prod"]), {})
    assert can_overlap(Terms(not_when=["env=prod"]), Terms(applies_when=["env=prod|test"]), {})
