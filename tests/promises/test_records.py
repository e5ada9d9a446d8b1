"""Every route and tool, called by someone who may: a change is in the audit log, and a text read is on a receipt."""

from tests.cast import Cast
from tests.promises.classes import CALLS
from tests.promises.furnished import furnished_workspace
from tests.promises.matrix import Matrix

IN_A_BODY = "bramble"
# Records of their own, and what belongs to a person and not to a workspace.
NOT_AUDITED = {
    *("recall_receipt", "recall_delivery", "recall_exposure", "memory_served", "reviews_visit"),
    *("governance_job", "governance_notice", "governance_dispatch", "governance_user", "governance_signinlink"),
    "governance_ledgerline",
}


def test_each_change_is_audited_and_each_delivery_has_a_receipt(db, monkeypatch):
    def publish(cast, body, real=Cast.publish, **fields):
        return real(cast, f"{body[:-1]}, by the {IN_A_BODY}.", title=body, **fields)

    monkeypatch.setattr(Cast, "publish", publish)
    with furnished_workspace() as furnished:
        matrix = Matrix(furnished)
        answers = {f"{call} {call.body}": matrix.ask(call, call.rightful_caller) for call in CALLS}
    changes = {call: answer.changed for call, answer in answers.items() if answer.changed - NOT_AUDITED}
    deliveries = {call: answer.changed for call, answer in answers.items() if IN_A_BODY in answer.text}

    assert (len(changes) > 100, len(deliveries) > 10) == (True, True)
    assert [call for call, tables in changes.items() if "governance_auditrecord" not in tables] == []
    assert [call for call, tables in deliveries.items() if "recall_delivery" not in tables] == []
