"""What a prompt gets when nobody asked for a recall, and what a question that was asked does not."""

import pytest

from recall.models import Receipt
from recall.pack.unasked import MOST_HINTS

RUNBOOKS = {
    "KubePodCrashLooping": "A pod's container keeps restarting, and its state is CrashLoopBackOff. Read its last logs "
    "with kubectl logs --previous, and check its probes, its memory limit and its config.",
    "NodeFilesystemAlmostOutOfSpace": "A node's disk is almost full. Find what uses the space with du, then remove old "
    "images and rotate logs.",
    "KubeNodeUnreachable": "A Kubernetes node is unreachable, and its workloads may be rescheduled. Check that the "
    "machine is up, then its network and its kubelet.",
    "etcdBackendQuotaLowSpace": "The etcd database is near its quota. Compact its history, then run etcdctl defrag on "
    "one member at a time, the leader last, and disarm the alarm.",
    "KubeDeploymentReplicasMismatch": "A deployment has fewer ready replicas than it asks for. What to do next: "
    "describe it, look at its events, and see whether the rollout is paused.",
    "KubePersistentVolumeErrors": "A persistent volume failed to provision. Check the storage class and its driver.",
    "TiDB 读写延迟增加": "延迟升高时，先看慢查询日志和执行计划，再看 TiKV 的线程池是否繁忙，必要时重新收集统计信息。",
    "TiDB 热点问题处理": "写入集中在一个 Region 时会形成热点。用 SHARD_ROW_ID_BITS 或 AUTO_RANDOM 打散主键。",
    "TiDB 锁冲突问题处理": "事务一直等锁时，查询 DATA_LOCK_WAITS，找出持有锁的会话，再决定是否结束它。",
}
LOG = "\n".join(
    f"2026-12-30T10:{line:02}:07Z INFO http request_id={line * 7919:x} path=/v{line}/orders/{line * 31} status=200 "
    f"upstream=shard{line} bytes={line * 977} agent=probe{line}"
    for line in range(45)
)
QUESTION = "why does the container in this pod keep restarting with CrashLoopBackOff?"


@pytest.fixture
def runbooks(cast):
    entries = {cast.publish(body, title): title for title, body in RUNBOOKS.items()}
    cast.embed()
    return entries


def served(agent, prompt, **fields):
    return [item for item in agent.recall(prompt, unasked=True, **fields)["items"] if not item["hint"]]


def titles(items):
    return [item["title"] for item in items]


def test_everyday_prompts_get_nothing_whether_or_not_they_asked(agent, runbooks):
    prompts = ["what next?", "thanks, looks good", "add a dark mode toggle, persist it in localStorage", "好的，继续"]

    for prompt in prompts:
        assert (prompt, agent.found(prompt, unasked=True), agent.found(prompt)) == (prompt, [], [])
    assert titles(served(agent, QUESTION)) == ["KubePodCrashLooping"]


def test_with_no_embedder_it_goes_by_words(no_embedder, agent, runbooks):
    assert titles(served(agent, QUESTION)) == ["KubePodCrashLooping"]
    assert agent.found("check the logs of the last test run, then update the config", unasked=True) == []


def test_silence_is_no_gap_in_what_the_team_knows(agent):
    agent.recall("rename the billing helpers", unasked=True)
    agent.recall("how do we rotate the signing certificate?")

    assert list(Receipt.objects.filter(has_found=False).values_list("query", flat=True)) == [
        "how do we rotate the signing certificate?"
    ]


def test_a_follow_up_is_about_the_turn_before_and_thanks_are_about_nothing(agent, runbooks):
    before = ["etcd says its database space is exceeded", "I would compact etcd, then defrag each member. Shall I?"]
    agent.post("/events", session="s1", events=[{"role": "assistant", "text": before[1]}])

    assert titles(served(agent, "ok do it", before=before)) == ["etcdBackendQuotaLowSpace"]
    assert titles(served(agent, "ok do it", session="s1")) == ["etcdBackendQuotaLowSpace"]
    assert titles(agent.recall("ok do it", session="s1")["items"])[0] == "etcdBackendQuotaLowSpace"
    for prompt in ("thanks, that worked", "now add a dark mode toggle"):
        assert agent.found(prompt, unasked=True, before=before) == []
    assert agent.found("ok do it", unasked=True, session="another") == []


def test_a_question_is_found_before_inside_or_after_a_pasted_log(agent, runbooks):
    for prompt in (f"{QUESTION}\n{LOG}", f"{LOG}\n{QUESTION}\n{LOG}", f"{LOG}\n{QUESTION}"):
        assert titles(served(agent, prompt)) == ["KubePodCrashLooping"]
        assert titles(agent.recall(prompt)["items"])[0] == "KubePodCrashLooping"
    assert agent.found(LOG, unasked=True) == []


def test_either_language_finds_the_other_beside_its_own_on_other_subjects(agent, runbooks):
    wanted = {
        "容器一直重启": "KubePodCrashLooping",
        "磁盘快满了": "NodeFilesystemAlmostOutOfSpace",
        "节点失联了": "KubeNodeUnreachable",
        "writes all land on one region, how do I spread a TiDB hotspot?": "TiDB 热点问题处理",
    }

    assert {prompt: titles(served(agent, prompt))[:1] for prompt in wanted} == {
        prompt: [title] for prompt, title in wanted.items()
    }
    assert {prompt: agent.recall(prompt)["items"][0]["title"] for prompt in wanted} == wanted


def test_of_a_long_entry_it_gets_the_part_that_answers_with_its_scope_and_conditions(cast, agent):
    filler = "".join(
        f"## Shelf {number}\n\n{'Glazes are kept in jars by colour and by date. ' * 20}\n\n" for number in range(8)
    )
    body = (
        f"## Scope\n\nOnly for electric kilns.\n\n{filler}## Thermocouple error E-6\n\nSwap the thermocouple's leads."
    )
    cast.publish(body, "The kiln room", applies_when=["site=east"], not_when=["the kiln is firing"])
    cast.embed()

    pack = agent.recall("the kiln shows thermocouple error E-6", unasked=True, context={"site": "east"})

    for kept in ("Swap the thermocouple's leads.", "Only for electric kilns.", "site=east", "the kiln is firing"):
        assert kept in pack["text"]
    assert (pack["items"][0]["excerpt"], pack["tokens"] < 700) == (True, True)
    assert agent.found("the kiln shows thermocouple error E-6", unasked=True, context={"site": "west"}) == []


def test_what_may_help_is_one_line_that_comes_once_and_does_not_stand_for_its_text(cast, agent):
    causes = ["a stuck relay", "a cracked element", "a loose lid", "a worn thermocouple", "a low supply voltage"]
    for cause in causes:
        cast.publish(
            f"The kiln stalls below cone six because of {cause}. " * 30,
            f"Kiln stalls: {cause}",
            not_when=["it is a gas kiln"],
        )
    cast.embed()

    pack = agent.recall("the kiln stalls below cone six", unasked=True)

    hints = [item for item in pack["items"] if item["hint"]]
    assert (len(hints), {item["text"] for item in hints}) == (MOST_HINTS, {""})
    [line] = [line for line in pack["text"].splitlines() if hints[0]["id"] in line]
    assert "`read` it first" in line
    assert "it is a gas kiln" in line
    assert agent.found("the kiln stalls below cone six", unasked=True, seen=[pack["receipt"]]) == []
    assert agent.found(hints[0]["title"], seen=[pack["receipt"]])[0] == hints[0]["id"]


def test_a_correction_gets_through_a_prompt_that_needs_nothing(cast, agent, reviewer, runbooks):
    [item] = served(agent, QUESTION)
    reviewer.post(f"/knowledge/{item['id']}/retract", reason="The flag is gone.")

    pack = agent.recall("thanks", unasked=True)

    assert ([each["id"] for each in pack["corrections"]], pack["items"]) == ([item["id"]], [])
    assert "CORRECTION" in pack["text"]
