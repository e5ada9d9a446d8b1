import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seconded_client.masking import MASK, mask, mask_value
from tests.client.masking_cases import cases, filled, holding, secrets_for

FAKE = "FAKEpass123"
COMMON = ["admin@123", "oracle123", "Test_1234", "Enterprise2024", "Pa$$w0rd", "Abc@123.com", "1qaz@WSX", "s123456"]
quick = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def filler(length, alphabet="aB3dE6"):
    """Token-shaped values are built at run time, so that secret scanners find none in this file."""
    return (alphabet * length)[:length]


def pem_line(edge, label="RSA PRIVATE KEY"):
    return f"-----{edge} {label}-----"


# § marks where the secret stands.
PLACES = [
    "postgres://demo:§@db.invalid/x",
    "redis://:§@cache.invalid:6379/0",
    "smtp://ann@mail.invalid:§@relay.invalid?from=bob@mail.invalid",
    "连接mysql://demo:§@db.invalid/x，有问题找ann@mail.invalid",
    "demo:§@tcp(db.invalid:3306)/x",
    "jdbc:mysql://db.invalid/x?user=demo&password=§&ssl=true",
    "Server=db;Uid=demo;Pwd=§;Database=x",
    "密码是 §",
    "数据库密码是§，不要外传",
    "密码：§。",
    "口令为§然后回车",
    "账号 demo 密码 §",
    "密码已改为“§”",
    "password是§",
    "API密钥：§",
    "The password is §.",
    "the password for the demo user is § since Monday",
    "I reset the password to `§`",
    "(log in with password §)",
    "password=§",
    "ＤＢ password＝§",
    "db.password = § # rotate soon",
    "user: demo\npassword: §\nport: 5432",
    "**Password:** §",
    '{"api_key": "§", "model": "small"}',
    r'{"input": "{\"clientSecret\": \"§\"}"}',
    "{'passwd': '§'}",
    'cut off at password="§',
    "<password>§</password>",
    "PGPASSWORD=§ psql -h db.invalid",
    "export GITHUB_TOKEN='§'",
    "MYSQL_PWD=§",
    "token: §",
    "mysql -u demo -P3306 -p§ orders",
    "mysqldump -h mysql-01 \\\n  -p'§' orders",
    "用mysql -uroot -p§登录",
    "sshpass -p § ssh db.invalid",
    "redis-cli -h cache.invalid -a § ping",
    "tool --password § --verbose",
    "tool --db-password=§",
    "CREATE USER demo IDENTIFIED BY '§';",
    "alter user 'demo'@'%' identified with caching_sha2_password by '§'",
    "ALTER ROLE demo WITH PASSWORD '§';",
    "curl -s -u demo:§ https://api.invalid",
    "curl --user 'demo:§' https://api.invalid",
    "curl -H 'Authorization: Bearer §' https://api.invalid",
    '{"Authorization": "Basic §"}',
    "X-Api-Key: §",
    "send it as Bearer §",
]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("secret", [FAKE, "FAKE@pass#1!", "$FAKEpass/12=="])
def test_only_the_value_is_replaced(place, secret):
    masked = place.replace("§", MASK)

    assert mask(place.replace("§", secret)) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("postgres://demo:§@db.invalid/x", "F@K:E/p?a#s@s"),
        ("mysql://root:§@db.invalid:3306/", "123456"),
        ("mysql://root:§@localhost.db.invalid:3306/", "123456"),
        ("mysql://root:§@127.0.0.1:3306/", "FAKEpass123"),
        ("password=§", "fake"),
        *[(place, secret) for place in ("password: §", "pwd 是 §", "the password is §") for secret in COMMON],
        *[("password = §", secret) for secret in ("Server2019", "ABC-123456", "ann@mail.invalid", "#123456")],
        ("SECRET_KEY=§", "x7Kd(9$b&Lm=2Pw*q"),
        ("user ann, password §", "plover-kettle-7731"),
        ("the password is §", "ploverkettlewicket"),
        ("secret = process.env.JWT_SECRET || '§'", "ploverkettle"),
        ('{user: "app", pwd: "§"}', "123456"),
        ('ftp.login("ann", "§")', "ploverkettle"),
        ("keyPassword '§'", "android"),
        ('"password": "§"', "a long enough phrase"),
        ("smtp password: §", "xkqv jzpw mbtf ygdh"),
        ("sshpass -p § ssh pi@kiln", "raspberry"),
        ("password=§", "!@#$%^"),
        ("password: §", "fake"),
        ("密码是§。", "fake"),
        ("密码是§", "ＦＡＫＥ１２３"),
        ("密码是「§」", "芝麻开门"),
        ("the password is §", "123456"),
        ("the password is §", "FAKEpass"),
        ("the password is §", "Fakepass!"),
        ("the password is §.", "postgres"),
        ('passphrase = "§"', r"four \"fake\" words here"),
        ("Cookie: §", "theme=dark; sid=FAKE123"),
        ("https://hooks.slack.com/services/§", filler(44)),
    ],
)
def test_secrets_of_unusual_form(place, secret):
    assert mask(place.replace("§", secret)) == place.replace("§", MASK)


@pytest.mark.parametrize("case", cases("secrets"))
def test_a_secret_is_known_by_where_it_stands_and_what_it_looks_like(case):
    secrets = [secret for seed in range(3) for secret in secrets_for(case, seed)]

    assert {mask(holding(case, secret)) for secret in [*secrets, MASK]} == {holding(case, MASK)}


@pytest.mark.parametrize("case", cases("lookalikes"))
def test_code_settings_hashes_and_talk_about_secrets_stay_whole(case):
    texts = [filled(case, seed) for seed in range(3)]

    assert list(map(mask, texts)) == texts


def test_a_long_value_is_masked_to_its_end():
    assert mask(f"client-key-data: {filler(2200)}==\nname: kiln") == f"client-key-data: {MASK}\nname: kiln"


TOKENS = {
    "seconded": f"sec_{filler(32, '0f')}_{filler(42, 'a-_B')}-",
    "aws": "AKIA" + filler(16, "AB2"),
    "github": "ghp_" + filler(36),
    "github fine-grained": f"github_pat_{filler(22)}_{filler(59)}",
    "gitlab": "glpat-" + filler(20),
    "slack": f"xoxb-{filler(12, '12')}-{filler(24)}",
    "openai": "sk-" + filler(48),
    "anthropic": "sk-ant-api03-" + filler(95, "aB3-_"),
    "google": "AIza" + filler(35),
    "stripe": "sk_live_" + filler(24),
    "aliyun": "LTAI" + filler(20),
    "tencent": "AKID" + filler(32),
    "jwt": f"eyJ{filler(20)}.eyJ{filler(40)}.{filler(43)}",
}


@pytest.mark.parametrize("issuer", TOKENS)
@pytest.mark.parametrize("place", ["§", "Use §.", "请用§登录", r'"one\n§"', "https://§@git.invalid/x"])
def test_well_known_tokens_need_no_words_around_them(issuer, place):
    assert mask(place.replace("§", TOKENS[issuer])) == place.replace("§", MASK)


@pytest.mark.parametrize("newline", ["\n", "\r\n", r"\n", " "])
@pytest.mark.parametrize("ending", [pem_line("END"), "and there it was cut off"])
def test_a_private_key_loses_its_body(newline, ending):
    def key(*lines):
        return newline.join([pem_line("BEGIN"), *lines, ending])

    assert mask(key(filler(64), filler(64), filler(22) + "==")) == key(MASK)
    assert mask(key(MASK)) == key(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "the password is stored in Vault",
        "The password is wrong.",
        "the password is SHA-256 hashed, and the token is base64-encoded",
        "a password is 8-20 characters long",
        "The password was changed 2026-03-01",
        "Password: ask the on-call engineer",
        "password: required",
        "postgres://USER:PASSWORD@HOST/NAME",
        "password = get_random_string(30); connect(password=info.password)",
        "redis://demo:@cache.invalid/0 sqlserver://db.invalid:1433;user=ann@corp docker://kiln:1.2@sha256:0f",
        f"A key starts with {pem_line('BEGIN')} and ends with {pem_line('END')}",
        "Copy the password to db-03, then mail the password to ann@mail.invalid",
        "Rotate the password for mysql db-03",
        '输入"密码"后点击"确定"，`password=`和`token=`都可以',
        "Set `password` to `null`",
        "the `password` field and the `token` field",
        "密码是必填项",
        "密码为空时无法登录",
        "密码是8位以上，密码是 bcrypt 加密的",
        "密码：见 Vault",
        "token limit is 4096",
        "max_tokens=200 max_token=200000 eos_token=</s>",
        "secret: kiln-tls-2026",
        "first pass: 120ms",
        "password_file=/run/secrets/db PWD=/srv/app2",
        "proxy_pass=http://backend1",
        "Access denied for user 'demo'@'db' (using password: YES)",
        "Enter password:\nWelcome",
        "demo ALL=(ALL) NOPASSWD: ALL",
        "password=$DB_PASSWORD password=${DB_PASSWORD} password=$(cat file)",
        "password=<password> password=**** api_key=YOUR_API_KEY api_key=sk-...",
        'password: "{{ vault_password }}"',
        "postgres://demo:${PASSWORD}@db.invalid/x postgres://demo:<password>@db.invalid/x",
        "connect(password=password, api_key=settings.API_KEY)",
        'password = os.environ["DB_PASSWORD"]',
        'if password == other: print("password: ", "unset")',
        "https://git.invalid:8443/@ann http://[::1]:80/a@b git@git.invalid:ann/x.git",
        "mysql -u demo -p orders && mkdir -pv out",
        "docker run --name mysql -p3306:3306 mysql",
        "docker login --password-stdin; psql --no-password orders",
        "The --password option prompts, and --password takes no default",
        "Pods are identified by 'app' labels",
        "Send a Bearer token. Authorization: Bearer <token>",
        "123e4567-e89b-12d3-a456-426614174000 " + filler(40, "9fceb02"),
        "task-queue-for-the-nightly-import sk-learn-compatible-estimator-api",
        f"{pem_line('BEGIN', 'CERTIFICATE')}\n{filler(64)}\n{pem_line('END', 'CERTIFICATE')}",
    ],
)
def test_prose_placeholders_and_identifiers_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize("name", ["password", "DB_PASS", "apiKey", "token", "Authorization", "数据库密码", "ｐｗｄ"])
def test_a_secret_name_masks_its_whole_value(name):
    assert mask_value(name, "two words") == MASK


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_tokens", "200"),
        ("eos_token", "151645"),
        ("sort_key", "id"),
        ("password_policy", "strict"),
        ("bypass", "on"),
        ("PWD", "/srv/app"),
        ("password", ""),
    ],
)
def test_other_names_keep_their_value(name, value):
    assert mask_value(name, value) == value


def test_a_value_under_an_ordinary_name_is_still_searched():
    assert mask_value("dsn", f"mysql://demo:{FAKE}@db.invalid") == f"mysql://demo:{MASK}@db.invalid"


@pytest.mark.parametrize(
    "bait",
    ["password ", "://a:", "mysql ", "eyJ-", "token='", "密码", pem_line("BEGIN"), "key ", "auth('a1b2c3', ", "|pw"],
)
def test_a_secret_is_found_after_a_long_run_of_bait(bait):
    assert mask(bait * (100_000 // len(bait)) + f"\n密码是 {FAKE}").endswith(f"密码是 {MASK}")


FRAGMENTS = [*(part for place in PLACES for part in place.split("§")), *TOKENS.values(), FAKE, MASK, *" \n'\"=:@"]
FRAGMENTS += [filled(case, 0) for case in cases("secrets")]


@quick
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join))
def test_masking_twice_changes_nothing_more(text):
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize("name", ["APİKEY", "APİTOKEN"])
def test_a_name_in_turkish_capitals_is_still_a_name(name):
    assert mask(f"{name}=swordfish") == f"{name}={MASK}"


def test_a_manuals_sample_password_for_loopback_is_left_as_it_is():
    assert mask("mysql://root:123456@127.0.0.1:3306/") == "mysql://root:123456@127.0.0.1:3306/"
