import pytest

from search.speakers import addressed_as, names_in

SPEAKERS = ["Operator", "Analyst Two", "运维", "user"]


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("What did Operator move?", {"Operator": "Operator"}),
        ("Where does Oper work?", {"Oper": "Operator"}),
        (
            "What is Analyst's plan for Opera tickets, and Operator's?",
            {"Analyst": "Analyst Two", "Operator": "Operator"},
        ),
        ("运维改了什么", {"运维": "运维"}),
        ("What does the User want?", {}),
    ],
)
def test_whom_a_question_names(question, named):
    assert names_in(question, SPEAKERS) == named


def test_a_speaker_is_known_by_what_the_other_calls_them():
    turns = [("Operator", "morning Chief!"), ("Analyst", "the chief problem is the disk")]

    assert (addressed_as("Chief", turns), addressed_as("Disk", turns)) == ("Analyst", "")
