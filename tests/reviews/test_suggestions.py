PORT = "Service kiln listens on 7412"


def suggested(caller):
    return [[memory["text"] for memory in each["memories"]] for each in caller.all("/suggestions")]


def test_of_heartbeats_a_build_and_a_port_only_the_port_is_suggested(cast, author, agent):
    agent.post("/memories/batch", memories=[{"text": "heartbeat ok"}] * 200)
    agent.remember("Build finished")
    agent.remember("NO_REPLY")
    agent.remember("<system-reminder>The proxy listens on 7000</system-reminder>")
    agent.remember(PORT)
    cast.embed()

    [suggestion] = author.all("/suggestions")

    assert [memory["text"] for memory in agent.all("/memories")].count("heartbeat ok") == 1
    assert [memory["text"] for memory in suggestion["memories"]] == [PORT]
    assert "7412" in suggestion["reasons"][0]


def test_preferences_one_offs_and_other_peoples_memories_never_are(author, colleague):
    for _ in range(2):
        author.remember("Print 20 rows at most with `LIMIT 20`.", kind="preference")
        author.remember("I prefer port 8080 for my own server.")
        author.remember("Set sync_binlog=0, just this once.")
        author.remember("The old proxy listens on 7000", expires_at="2020-01-01")
        colleague.remember(PORT)

    assert suggested(author) == []


def test_memories_on_one_matter_are_suggested_together(cast, author):
    together = ["A lock wait is usually caused by an idle transaction.", "Idle transactions cause most lock waits."]
    for text in [*together, PORT]:
        author.remember(text)
    cast.embed()

    assert sorted(map(sorted, suggested(author))) == [together, [PORT]]


def test_what_is_in_review_is_not_and_what_was_rejected_returns_only_with_new_evidence(author, reviewer):
    promotion = author.propose([author.remember(PORT)])
    assert suggested(author) == []
    reviewer.do("reject", promotion, comment="Seen only once.")
    assert suggested(author) == []

    author.remember(PORT, context={"instance": "kiln-02"})

    assert suggested(author) == [[PORT]]


def test_an_echo_is_not_new_evidence(author, reviewer):
    reviewer.do("reject", author.propose([author.remember(PORT)]), comment="Seen only once.")
    author.recall("kiln")

    author.remember(PORT, context={"instance": "kiln-02"})

    assert suggested(author) == []


def test_its_owner_can_say_not_now(author):
    author.post("/suggestions/dismiss", memories=[author.remember(PORT)["id"]], expect=204)

    assert suggested(author) == []
