from django.utils.translation import gettext_lazy as _

from governance.actors import SystemActor
from governance.snapshots import tables
from governance.snapshots.restore_in_place import restores
from governance.snapshots.restore_whole import rebuilds
from reviews import models
from reviews.actions.propose import start_drafting
from reviews.actions.restore import restore_knowledge
from reviews.checks.drafts_in_review import keep_indexed
from reviews.models import Promotion, Status

tables.keep(Promotion, models.Revision, models.Source, models.Artifact)
tables.keep(models.SignOff, models.Doubt, models.Comment, models.Reproduction, models.Waiver, models.Visit)
tables.keep(models.ReviewPolicy, models.AutoPublishing, models.Dismissal, models.ConflictScan)
tables.omit(models.Answer)

restores(
    promotions=_("Entries that go to review as they were"),
    entries_withheld=_("Entries left as they are, because of a retraction or an erasure"),
    entries_unknown=_("Entries left out, because this instance never had that version"),
)(restore_knowledge)


@rebuilds
def resume_reviews(actor: SystemActor) -> None:
    for promotion in Promotion.objects.filter(status=Status.IN_REVIEW):
        keep_indexed(promotion)
    for promotion in Promotion.objects.filter(status=Status.DRAFTING):
        start_drafting(actor, promotion)
