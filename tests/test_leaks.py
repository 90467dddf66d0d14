"""No secret reaches the chat, or stays on disk, and no name is taken for one."""

import base64
import random
from urllib.parse import quote

import pytest

from bot.demo.sandbox import eventually
from bridge import secrets
from bridge.secrets import learning
from tests.support.samples import github_token
from tests.support.secret_set import fill
from tests.support.world import Desk
from tests.test_secrets import leaks

# In each, the name or the place decides, whatever § looks like.
WRAPPED = r"""
curl https://api.example.com \⏎ -u admin:§
mysql -h db \⏎ -p§ shop
curl -u §: https://api.example.com
curl -d "{\"api_key\": \"§\"}"
SECRET_KEY=ab12&§
postgres://app:k3Zq/§@db/shop
POSTGRES_PASSWORD: §
| DB_PASSWORD | § |
Your new password is:⏎⏎```⏎§⏎```
redis-cli -h db \⏎  -a § ping
{"log":"{\"password\":\"§\"}\n"}
| User | Password |⏎|---|---|⏎| admin | § |
│ DB_PASSWORD │ § │
**API key:**⏎⏎    §
- name: DB_PASSWORD⏎  value: §
password: >-⏎  §
curl -u \⏎ admin:§ localhost
mysql -e "show tables;" -uroot -p§
requests.get(url, auth=("admin", "§"))
<password>⏎  §⏎</password>
curl -H 'Cookie: theme=dark; sessionid=§' localhost
psql "host=db password=§ user=shop"
curl -H "X-Api-Key: §" localhost
https://shop.example/?page=1&token=§&sort=new
""".strip().split("\n")


def everything_sent(world):
    world.settle()
    return str([(it.text, it.labels, it.file_name) for it in world.api.bubbles.values() if it.from_bot])


@pytest.mark.parametrize("shape", ["b62 20", "letters 12", "lower 14", "hex 24", "human 0"])
def test_a_name_or_a_place_decides_whatever_the_value_looks_like(shape):
    draw = random.Random(shape)
    texts = [fill(line.replace("§", f"«{shape}»"), draw) for line in WRAPPED * 20]
    assert [text for text, parts in texts if leaks(secrets.mask(text), parts)] == []


def test_wrapped_secrets_reach_neither_a_card_nor_a_reply(world):
    draw, desk = random.Random(1), world.agent()
    texts = [fill(line.replace("§", "«letters 14»"), draw) for line in WRAPPED]
    whole = "\n\n".join(text for text, _ in texts)
    desk.script(("Write", {"file_path": "notes.md", "content": whole}), reply=whole)
    world.phone.tap(world.phone.sees("wants to write", "POSTGRES_PASSWORD: [masked]"), "Allow")
    world.phone.sees("shop · Claude\ncurl", "-u admin:[masked]")
    assert not leaks(everything_sent(world), [parts[0] for _, parts in texts])


def test_the_machines_own_secrets_are_masked_wherever_and_however_they_appear(world):
    phone, folder = world.phone, world.home / "shop"
    in_environment, in_file, further_down, later = (
        "plum orchard/7?",
        "quietmeadow",
        "dryriverbed",
        "copperkettle",
    )
    (folder / "apps/web").mkdir(parents=True)
    usual = "DB_PASSWORD=postgres\r\nUSE_TOKEN=true\r\nSECRET_PORT=543210\r\nKEY_FILE=certs/server\r\n"
    (folder / ".env").write_text(f'export SMTP_PASS="{in_file}" # the relay\r\n{usual}', encoding="utf-8-sig")
    (folder / "apps/web/.env.local").write_text(f"DATABASE_URL=postgres://shop:{further_down}@db/shop\n")
    command = ["env", f"SHOP_TOKEN={in_environment}", *world.scripted_agent()]
    desk = Desk(world, world.open_pane(command, folder), folder)
    desk.shows("❯")
    world.bind()
    with (folder / ".env").open("a") as file:
        file.write(f"NEW_SECRET={later}\n")
    encoded = [base64.b64encode(f"{user}:{in_file}".encode()).decode() for user in ("a", "ab", "abc")]
    forms = [in_environment, quote(in_environment, safe=""), in_file, further_down, later, *encoded]
    desk.script(reply=f"I saw {' and '.join(forms)}. Also postgres, true, 543210 and certs/server.")
    phone.sees("I saw", "Also postgres, true, 543210 and certs/server.")
    phone.write("/screen")
    phone.tap(phone.sees("Refresh"), "Text")
    phone.sees("I saw •")
    (folder / "notes.txt").write_text(f"Try {later}.\n")
    assert "secret" in world.error("notify", "Notes", "--file", "notes.txt", cwd=folder)
    assert not leaks(
        everything_sent(world), ["orchard", in_file, further_down, later, *(it[6:] for it in encoded)]
    )
    stored = b"".join(path.read_bytes() for path in (world.chat_home / "state").glob("*.db*"))
    assert not leaks(stored.decode(errors="replace"), [in_file, further_down, later])


@pytest.mark.parametrize(
    "line",
    [
        "# DB_PASSWORD=§",
        "DB_PASSWORD: §",
        'DB_PASSWORD="§";',
        'A="open\nDB_PASSWORD=§\nDB_PASSWORD=other',
        'export DB_PASSWORD="${DB_PASSWORD:-§}"',
        'SQL="Server=db;User Id=sa;Password=§;"',
        "DATABASE_URL=jdbc:postgresql://db/shop?user=a&password=§",
        "API_KEYS=first,§",
        'API_KEY="Bearer §"',
        """CREDENTIALS='{"type": "service_account",\n"client_secret": "§"}'""",
    ],
)
def test_a_secret_is_learnt_from_a_file_as_people_write_it(line):
    text, [secret] = fill(line.replace("§", "«b62 14»"), random.Random(line))
    assert secrets.mask(f"I saw {secret}") == f"I saw {secret}"
    learning.from_env_file(f"{text}\nURL=postgres://storefront:storefront@db/storefront\n")
    assert secrets.mask(f"I saw {secret}") == "I saw [masked]"
    assert secrets.mask('storefront, "type": "service_account",') == 'storefront, "type": "service_account",'


def test_a_masked_part_bars_the_approval_only_where_it_would_run(world):
    phone, desk = world.phone, world.agent()
    (desk.folder / ".env").write_text("A_TOKEN=wipe-everything\nB_TOKEN='push --force origin'\n")
    data = [
        "source .venv/bin/activate && SECRET_KEY=testing pytest",
        "docker compose exec db psql postgresql://postgres:postgres@localhost/shop",
        "DATABASE_URL=postgres://user:pass@localhost/test bundle exec rspec",
        "curl -H 'X-Team: wipe-everything' localhost",
    ]
    code = [
        "make && wipe-everything",
        "git push --force origin",
        "npm run wipe-everything",
        "strace wipe-everything",
    ]
    for command in data + code:
        desk.script(("Bash", {"command": command}))
        card = phone.sees("wants to run", secrets.mask(command)[:3], "[masked]", "Deny")
        assert ("Allow" in card.labels) == (command in data), card.text
        phone.tap(card, "Allow" if command in data else "Deny")
        phone.until(lambda card=card: not world.api.bubbles[card.id].buttons, "the card to close")


@pytest.mark.parametrize("name", ["sk-learn-experiments-2024", github_token()], ids=["a name", "a token"])
def test_a_project_can_be_used_whatever_its_name_looks_like(world, name):
    phone, desk = world.phone, world.agent(name)
    world.run("git", "init", "-q", desk.folder)
    (desk.folder / "notes.txt").write_text("Hello\n")
    world.output("project", "add", str(desk.folder))
    world.bind(name)
    world.deliver("hello")
    phone.sees(f"{name} · Claude")
    phone.write(f"/send {name}")
    phone.tap(phone.sees("notes.txt"), "notes.txt")
    assert phone.until(lambda: [it.file for it in phone.bubbles if it.file], "the file") == [b"Hello\n"]


@pytest.mark.parametrize("bridge_runs", [True, False])
def test_a_closed_gate_keeps_no_secret_and_unpair_leaves_nothing_of_the_chats(world, bridge_runs):
    phone, desk, token = world.phone, world.agent(), github_token()
    state = world.chat_home / "state"

    def on_disk(text):
        try:
            return any(text.encode() in path.read_bytes() for path in state.rglob("*") if path.is_file())
        except FileNotFoundError:  # the running bridge has removed one, so look again
            return on_disk(text)

    world.bind()
    desk.script(("Bash", {"command": f"deploy --token {token}"}))
    card = phone.sees("wants to run")
    assert on_disk(token)
    phone.tap(card, "Allow")
    phone.sees("The turn is over")
    eventually(lambda: not on_disk(token), "the token to be wiped")
    phone.attach("document", b"a private file", "notes.txt", caption=f"Use {token}")
    phone.sees("I got")
    assert (on_disk("a private file"), on_disk(token)) == (True, True)
    if not bridge_runs:
        world.kill()
    world.output("unpair", token=True)
    assert (on_disk("a private file"), on_disk(token)) == (False, False)
