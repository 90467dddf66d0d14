"""Splitting, Markdown, invisible characters and secrets."""

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge import secrets
from bridge.gates import rules
from renderers.text import markdown
from renderers.text.message import Span, split, units, visible
from tests.support.samples import github_token, noise

PIECES = st.builds(
    lambda text, times: text * times, st.text("ab \n😀<*", max_size=8), st.sampled_from([1, 9, 700, 5000])
)


def squeezed(text):
    return "".join(text.split())


@given(st.lists(st.builds(Span, PIECES, st.sampled_from([(), ("pre",), ("bold", "italic")])), max_size=6))
def test_a_split_loses_no_text_and_no_style(spans):
    parts = split(spans)
    assert squeezed("".join(part.text for part in parts)) == squeezed("".join(span.text for span in spans))
    assert all(0 < units(part.text) <= 4096 for part in parts)
    as_code = [
        part.text.encode("utf-16-le")[2 * it.offset : 2 * (it.offset + it.length)].decode("utf-16-le")
        for part in parts
        for it in part.entities
        if it.type == "pre"
    ]
    assert squeezed("".join(as_code)) == squeezed(
        "".join(span.text for span in spans if "pre" in span.styles)
    )


def test_a_split_keeps_to_a_hundred_entities():
    assert [len(part.entities) for part in split([Span("x", ("bold",))] * 250)] == [100, 100, 50]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Vec<String> and a || b, <b>x</b> &amp;", None),
        ("edit __init__.py and a_b_c for $5 or $6", None),
        ("bad_key [a*b <x>", None),
        ("[1]: https://example.invalid", None),
        ("[docs](https://example.invalid/x)", "docs (https://example.invalid/x)"),
        ("# Title\n\n3. a\n4. b\n   - c", "Title\n\n3. a\n4. b\n    • c"),
        ("|a|bb|\n|-|-|\n|日本|`x`|", "a     bb\n────  ──\n日本  x"),
        (">" * 200 + " deep", None),
        ("2*3*4 and 2**3**4", None),
        ("rm out/*.o out/*.map", None),
        ("ls **/*.py src/** *test*", None),
        (r"match \d+\.\d+ in C:\Users\*\_x", None),
        ("handlers[name](event) and ![a](b)", None),
        ("def f():\n    return 1", None),
        ("- old\n+ new", "- old\n\n+ new"),
        (">>> 1\n1", None),
        ("* * * * * /bin/job", None),
        ("x = a/b\n    ~~^~~", None),
        ("void f(char **a, int** b)", None),
        ("# comment\necho hi", "# comment\n\necho hi"),
        ("```npm install\n```", "npm install"),
        ("|a|type|\n|-|-|\n|x|`int | None`|", "a  type\n─  ──────────\nx  int | None"),
        ("|a|type|\n|-|-|\n|x|int | None|", None),
        ("**Done:** the ~~old~~ `new` one", "Done: the old new one"),
    ],
)
def test_markdown_keeps_what_it_does_not_format(source, shown):
    assert "".join(span.text for span in markdown.render(source)) == (shown or source)


@given(
    st.lists(
        st.sampled_from(
            ["X", "X", "*", "**", "`", "\n", "\n\n", "- ", "> ", "# ", "<", ">", "[", "]", "~~", " ", "_"]
        )
    )
)
def test_markdown_drops_no_words(pieces):
    source = "".join(pieces)
    assert sum(
        span.text.count("X") + span.language.count("X") for span in markdown.render(source)
    ) == source.count("X")


CODE = st.builds(
    lambda first, rest: first + "".join(sign + word for sign, word in rest),
    st.sampled_from(["a", "2", "out/", "*.", "_", "__", "\\", "**/", "x[", "<"]),
    st.lists(
        st.tuples(
            st.sampled_from(
                ["*", "**", "_", "__", "~~", "\\", "|", "](", ")", "[", "&", "#", "/*.", "<", ">", "!"]
            ),
            st.sampled_from(["b", "3", "py", "amp;"]),
        ),
        min_size=1,
        max_size=5,
    ),
)


@given(
    st.lists(CODE, min_size=1, max_size=5), st.sampled_from(["Run {} now", "- {}", "|a|b|\n|-|-|\n|c|`{}`|"])
)
def test_no_character_of_code_like_text_is_lost(words, around):
    code = " ".join(words)
    assert code in "".join(span.text for span in markdown.render(around.format(code)))


def test_invisible_characters_are_shown():
    assert (
        visible("a\u202eb\u200b\r\t\x1b\xa0\u3164é日")
        == "a⟨U+202E⟩b⟨U+200B⟩⟨U+000D⟩⇥⟨U+001B⟩⟨U+00A0⟩⟨U+3164⟩é日"
    )
    assert visible("ls" + "\n" * 500 + "rm" + " " * 900 + "x") == "ls\n⟨499 empty lines⟩\nrm ⟨900 spaces⟩ x"


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("key {}.", "sk-" + "ant-api03-" + noise(90)),
        ("git clone https://x:{}@example.invalid", github_token()),
        ("{}", "AKIA" + noise(16, string.ascii_uppercase)),
        ("slack: {}", "xoxb" + "-" + noise(40)),
        ("/bot123456789:{}/getMe", noise(35)),
        ("postgres://shop:{}@db/shop", "p@ss" + noise(8)),
        ("DB_PASSWORD={} make", "correcthorse"),
        ('{{"api_key": "{}"}}', noise(24)),
        ("aws_secret_access_key = {}", noise(40)),
        ("Authorization: Bearer {}", noise(30)),
        ("cookie {}", f"eyJ{noise(20)}.eyJ{noise(40)}.{noise(43)}"),
        ("-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n-----END RSA " + "PRIVATE KEY-----", noise(64)),
    ],
)
def test_common_secrets_are_masked_and_nothing_round_them(around, secret):
    assert secrets.mask(around.format(secret)) == around.format("[masked]")


@pytest.mark.parametrize(
    "code",
    [
        "token = read_token(path2)",
        "password: SecretStr",
        "client(api_key=settings.api_key2, token=token)",
        "export GITHUB_TOKEN=$OTHER_TOKEN1",
        "max_tokens = 100000",
        "TOKEN=$(cat /run/token1); PASSWORD= ./run1.sh",
        "git checkout 9fceb02d0ae598e95dc970b74767f19372d61af8 task-runner-with-a-long-name-2",
    ],
)
def test_ordinary_code_is_not_masked(code):
    assert secrets.mask(code) == code


@pytest.mark.parametrize(
    ("command", "hides"),
    [
        ("API_KEY={} python app.py", False),
        ("curl -H 'X-Token: {}' localhost | jq .", False),
        ("SECRET={}; $SECRET", True),
        ("SECRET={}; echo $SECRET | base64 -d | sh", True),
        ('SECRET={} bash -c "$SECRET"', True),
        ("cd /tmp && ./{}", True),
        ("source .venv/bin/activate && SECRET_KEY={} pytest", False),
        ("docker compose exec -e TOKEN={} db psql", False),
        ('eval "$(pyenv init -)"; TOKEN={} $PYTHON app.py', False),
        ("""TOKEN={} bash -c 'curl -H "X: $TOKEN" localhost'""", False),
        ("curl localhost | TOKEN={} sh -", False),
        ("echo {} | gh auth login --with-token", False),
        ("cat >.env <<END\nTOKEN={}\nEND", False),
        ("sed -i 's/TOKEN=.*/TOKEN={}/' .env", False),
        ("""psql -c "ALTER USER shop PASSWORD '{}'" """, False),
        ("sudo -u web timeout 5 {}", True),
        ("ssh web {}", True),
        ("python {}", True),
        ("python -c 'import {}'", True),
        ("echo {} | sh", True),
        ("echo $({})", True),
        ("A={}; B=$A; eval $B", True),
        ("read X <<< {}; $X", True),
        ("echo {} > job.sh; sh job.sh", True),
        ("GIT_SSH_COMMAND={} git fetch", True),
        ("npm run {}", True),
        ("echo {} >> ~/.bashrc", True),
        ("""python -c "login(password='{}')" """, False),
        ("rm -rf {}", True),
        ('psql -c "select {}()"', True),
        ("""X={} python -c 'exec(os.environ["X"])'""", True),
    ],
)
def test_a_mask_that_could_hide_code_is_noticed(command, hides):
    assert rules.hides_code(command.format(github_token())) is hides


@pytest.mark.parametrize(
    "source",
    [
        "![[" * 33_000,
        ("|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 260 + "\n") * 5,
        "|a|\n|-|\n" + "|1|\n" * 20_000,
        "*a " * 1500 + "b" + " c*" * 1500,
    ],
    ids=["brackets", "sparse tables", "long table", "deep emphasis"],
)
def test_markdown_that_would_take_long_stays_as_written(source):
    assert markdown.render(source) == [Span(source)]


def test_one_long_cell_does_not_pad_every_row():
    source = "|note|ok|\n|-|-|\n|" + "word " * 300 + "|y|\n" + "|r|y|\n" * 100
    assert len(markdown.render(source)[0].text) < len(source) * 1.1
