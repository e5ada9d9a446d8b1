"""Where a session is working, by the commands that it has run. This loads quickly: it imports nothing."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from seconded_client.hooks.agents import Call

# A command whose text holds none of these cannot move a session.
MOVERS = (
    *("kubectl", "kubectx", "helm", "ssh", "psql", "pg_", "mysql", "mariadb", "redis-cli", "mongo"),
    *("aws", "gcloud", "az ", "terraform", "tofu", "AWS_", "CLOUDSDK_", "TF_WORKSPACE", "PGHOST", "MYSQL_HOST"),
)


def could_move(command: str) -> bool:
    return any(word in command for word in MOVERS)


def context_for(call: "Call", declared: dict[str, str], about_to_run: str = "") -> dict[str, str]:
    """The context to send with a request now."""
    return declared
