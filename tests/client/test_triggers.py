import pytest

from seconded_client.hooks.tool_calls.cues import command_text, cues_of
from seconded_client.shell import commands_in, operands_of
from seconded_client.triggers import trigger_from


def fires(trigger, line):
    is_met = trigger_from(f"command:{trigger}").matches_command(commands_in(line))
    # A hook parses only a command that holds the cues.
    assert not is_met or all(cue in command_text(line) for cue in cues_of("command", trigger))
    return is_met


@pytest.mark.parametrize(
    "line",
    [
        "sudo redis-cli -h cache-1 FLUSHALL",
        "cd /srv && REDISCLI_AUTH=x timeout 5 /usr/bin/redis-cli 2>/dev/null flush'all' | tee log",
        "ssh -p 22 ops@cache-1 'sudo -u redis redis-cli flushall'",
        "ssh cache-1 <<EOF\nredis-cli flushall\nEOF",
        "kubectl --context prod exec -it cache-0 -- sh -c 'redis-cli FLUSHALL ASYNC'",
        "docker compose exec -u redis cache redis-cli flushall",
        "echo FLUSHALL | redis-cli",
        "echo flushall | ssh cache-1 redis-cli",
        "redis-cli <<< flushall",
        "echo 'redis-cli flushall' | bash",
        "cat <<EOF | redis-cli -h cache-1\nflushall\nEOF",
        "cd /srv && cat <<'EOF' | sudo redis-cli\nflushall\nEOF",
        "cd /srv && echo flushall | redis-cli 2>&1 | tail -1",
        "printf 'select 1\\r\\nflushall\\r\\n' | redis-cli",
        "redis-cli \\\n  -h cache-1 \\\n  $'flushall'",
        "bash -cx 'redis-cli flushall'",
        "echo flushall | docker exec -i cache sh -c redis-cli",
        "docker --context prod compose -f live.yml exec cache redis-cli flushall",
        "KEYS=$(redis-cli flushall) make test",
        "true && " * 5000 + "redis-cli flushall",
        'for host in a b; do echo "$(redis-cli -h $host flushall)"; done',
    ],
    ids=lambda line: line[:60],
)
def test_a_command_is_matched_as_it_would_run(line):
    assert fires("redis-cli flushall", line)


@pytest.mark.parametrize(
    "line",
    [
        "redis-cli info",
        "echo redis-cli flushall",
        "echo 'sudo redis-cli flushall' > wipe.sh",
        "cat > wipe.sh <<EOF\nredis-cli flushall\nEOF",
        "grep -r 'redis-cli flushall' docs # redis-cli flushall",
        "redis-cli ping; man flushall",
        "command -v redis-cli flushall",
        "echo 'never closed",
        "sudo " * 5000,
    ],
    ids=range(9),
)
def test_what_only_mentions_it_is_not(line):
    assert not fires("redis-cli flushall", line)


@pytest.mark.parametrize(
    ("trigger", "line", "expected"),
    [
        ("rm -rf", "rm -f -r build", True),
        ("rm -rf", "rm -f build", False),
        ("git push --force", "git -C app push origin main --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push", "git commit -m push", False),
        ("kubectl delete --context prod-*", "kubectl delete pod a --context=prod-eu", True),
        ("kubectl delete --context prod-*", "kubectl --context prod-eu delete pod a", True),
        ("kubectl delete --context prod-*", "kubectl --context staging delete pod prod-a", False),
        ("mysql drop table", 'mysql -e"DROP TABLE orders"', True),
        ("python -m pip install", "python -m pip install requests", True),
        ("manage.py flush", "uv run python3 manage.py flush --no-input", True),
        ("psql drop table", "psql -h db -c 'DROP TABLE orders;'", True),
        ("psql drop table", "psql -c 'alter table orders drop column a'", False),
    ],
)
def test_flags_come_in_any_order_and_words_in_theirs(trigger, line, expected):
    assert fires(trigger, line) == expected


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("migrations/**", "shop/migrations/0001.py", True),
        ("migrations/", "migrations/a/b.py", True),
        ("*.tf", "live/main.tf", True),
        ("src/*.py", "src/a/b.py", False),
        ("/migrations/**", "shop/migrations/0001.py", False),
        ("migrations/**", "old_migrations/a.py", False),
    ],
)
def test_a_path_is_matched_name_by_name(pattern, path, expected):
    assert trigger_from(f"path:{pattern}").matches_path(path) == expected


def test_an_error_is_matched_as_plain_text():
    trigger = trigger_from("Error： too many  (clients)")

    assert (trigger.matches_error("FATAL: Too many\n(clients)"), trigger.matches_error("too many clients")) == (
        True,
        False,
    )
    assert [trigger_from(line) for line in ("regex:.*", "command: ", "flushall")] == [None] * 3


def test_a_command_knows_its_variables_and_what_runs_it():
    export, ssh, psql = commands_in("export AWS_PROFILE=prod; ssh -i key db-1 PGHOST=a psql")

    assert (export.variables, operands_of(ssh)[0]) == ({"AWS_PROFILE": "prod"}, "db-1")
    assert (psql.variables, psql.within) == ({"PGHOST": "a"}, ssh)
