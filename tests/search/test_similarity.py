from search.models import Passage, Vector
from search.similarity.same_matter import Comparer

KNOWN = ["The disk on the primary database is almost full.", "Coffee is on the third floor.", "Snapshot before DDL."]
TEXTS = ["主数据库的磁盘快满了", "coffee third floor", "A parrot can live for decades.", "", "Snapshot before any DDL."]


def test_a_batch_is_judged_as_each_of_its_texts_would_be(cast, agent, django_assert_max_num_queries):
    disk, coffee = (agent.remember(text)["id"] for text in KNOWN[:2])
    cast.embed()
    snapshot = agent.remember(KNOWN[2])["id"]
    comparer = Comparer(Passage.objects.values("document"))

    with django_assert_max_num_queries(3):
        together = comparer.resembled_by_each(TEXTS)

    assert together == [comparer.resembled_by(text) for text in TEXTS]
    assert [[str(each) for each in found] for found in together] == [[disk], [coffee], [], [], [snapshot]]


def test_a_text_that_was_compared_need_not_be_embedded_again(cast, agent):
    agent.remember(KNOWN[0])
    comparer = Comparer(Passage.objects.values("document"))
    comparer.resembled_by(KNOWN[1])
    memory = agent.remember(KNOWN[1])

    comparer.lend_vectors([memory["id"]])

    assert str(Vector.objects.get().passage.document) == memory["id"]
