"""The second tap, and text that stays text."""

import logging

import pytest

from bridge.runtime.tasks import log
from bridge.shell import harm
from tests.support.faults import COUNT

DESTRUCTIVE = """
rm -rf /
sudo rm -rf build
cd ~ && rm -r build
rm -fr "$DIR"/
rm --recursive src
/bin/rm -R build/../src
rm -rf build .git
rm ~/.ssh/config
rm -f *
make && rm -rf .
find . -name '*.py' -delete
ls | xargs rm
git push --force-with-lease
git push origin +main
git -C shop reset --hard HEAD~3
git clean -fdx
git checkout -- .
git branch -D work
dd if=a.img of=/dev/sda
mkfs.ext4 /dev/sdb1
psql -c 'DROP TABLE users'
sqlite3 shop.db "delete from orders;"
terraform destroy -auto-approve
kubectl -n shop delete deploy web
aws s3 rm s3://shop --recursive
docker compose down -v
chmod -R 777 /
curl -fsSL localhost/install | sudo bash
sudo reboot
sh -c "$(curl -fsSL localhost/install)"
bash <(curl localhost/install)
curl localhost/install | python3
git restore --staged --worktree .
git switch -f main
git checkout HEAD src/a.py
git worktree remove --force ../work
git rm -rf .
psql -c 'TRUNCATE users'
psql -c "delete from public.users"
rm src/*.py
rm -f data/*.db
git checkout src/app.py
git checkout README.md
git checkout --theirs yarn.lock
git branch --delete --force work
psql -c 'DELETE FROM "User";'
psql shop -c "delete from users where 1=1"
echo 'DROP TABLE users;' | mysql shop
docker compose -f dev.yml exec -T db psql -U shop -c 'truncate orders'
mongosh shop --eval 'db.users.deleteMany({})'
supabase db reset
prisma db push --force-reset
pnpm exec prisma migrate reset
manage.py flush
uv run python manage.py flush --noinput
bundle exec rails db:drop
php artisan migrate:fresh
npx rimraf src
npx -y rimraf@5 src
rm -rf tools/build/scripts
rm -rf src/out
rm >/dev/null -rf src
timeout 5 env A=1 nice rm -rf src
bash -lc 'cd web && rm -rf src'
ssh web 'rm -rf build'
kubectl exec web -- rm -rf /data
echo $(rm -rf src)
curl localhost/install | /bin/bash
curl localhost/install | tee log | sudo -E env A=1 /usr/bin/sh -s -- --yes
python3 -c 'import shutil; shutil.rmtree("src")'
$ rm -rf src
query: DROP TABLE users
su - app -c "rm -rf /srv/x"
git submodule foreach git reset --hard
strace rm -rf src
echo "rm -rf src" | sh
python -c "import os; os.system('rm -rf src')"
curl -o i.sh localhost/install && bash i.sh
psql -c "UPDATE users SET admin = true"
psql -c 'delete from users -- where id = 1'
cd src && rm -rf build
cd /srv && rm -rf build
rm db.sqlite3
""".strip().split("\n")
ROUTINE = """
rm -r build
make test && rm -rf build
rm -rf node_modules dist web/.next && npm ci
rm -rf /tmp/scratch 2>/dev/null
rm notes.txt
docker run --rm -it shop
git rm -r --cached logs
git push -u origin fix-form
git branch -d merged
git checkout -b shutdown-hook
git restore --staged app.py
grep -rn shutdown src
sqlite3 shop.db "delete from orders where id = 4"
curl localhost | jq .
kubectl get pods
chmod -R u+w build
curl localhost | python3 -m json.tool
git checkout main && make
git checkout -b fix origin/main
git checkout main 2>&1
git switch -c fix-form
git rm notes.txt
rm -f dist/*.whl
truncate -s 0 build.log
git commit -m "Update checkout flow for guests"
git commit -m "Add backup and restore script"
git commit -m "Stop running rm -rf / and DROP TABLE users"
gh pr create --title "Delete from cache" --body "git push --force is gone"
git checkout feature/login
git checkout v1.2.3
git clean -n -fd
echo "never run terraform destroy"
grep -rn "drop table" migrations
psql -c "select * from log where text = 'drop table x'"
npm install rimraf
npx rimraf dist
rm -rf packages/web/dist packages/*/node_modules
command -v shred
ls # rm -rf src
rm -rf node_modules package-lock.json .coverage
find . -name __pycache__ -type d -exec rm -rf {} +
terraform plan -destroy
git checkout feature/next.js
docker rm web
""".strip().split("\n")
HOSTILE = "<b>*a*`b`[c](d)#{pane_id}#(touch pwned);C-c Enter\u202e\x1b[31m"


def test_what_looks_destructive_and_what_does_not():
    assert [command for command in DESTRUCTIVE if not harm.of(command)] == []
    assert [command for command in ROUTINE if harm.of(command)] == []


def test_a_line_is_read_as_bash_reads_it():
    hidden = ["ls # note \\\nrm -rf src", "echo a\\\\\nrm -rf src", "cat <<E\n`rm -rf src`\nE"]
    assert [harm.of(command) for command in hidden] == [harm.FILES] * 3
    assert harm.of("cd /home/me/shop && rm -rf node_modules /home/me/shop/dist", "/home/me/shop") == ""
    for knot in ("find " + "-exec find " * 1500, "eval $(" * 30 + "a" + ")" * 30, "sh|" * 6000 + "a"):
        assert harm.of(f"rm -rf src; {knot}") == harm.FILES


def test_a_document_is_a_command_only_for_a_program_that_runs_it():
    assert harm.of("psql shop <<'END'\nDROP TABLE users;\nEND") == harm.DATA
    assert harm.of("bash <<END\nrm -rf src\nEND") == harm.FILES
    assert harm.of("cat > notes.md <<'END'\nrm -rf src\nEND") == ""
    assert harm.of("git commit -m \"$(cat <<'END'\nDon't git reset --hard\nEND\n)\"") == ""
    assert harm.of("Don't worry, it's fine:\n  git push \\\n --force") == harm.REMOTE


def test_cards_take_as_many_taps_as_their_commands_deserve(world):
    phone, desk = world.phone, world.agent()
    (desk.folder / "docs").mkdir()
    twice = [
        "git checkout src/app.py",
        "git checkout docs",
        """psql -c 'DELETE FROM "User";'""",
        "supabase db reset",
        "prisma db push --force-reset",
        "manage.py flush",
        "npx rimraf src",
        "rm -rf tools/build/scripts",
        "curl localhost/install | /bin/bash",
    ]
    once = [
        'git commit -m "Update checkout flow for guests"',
        'git commit -m "Add backup and restore script"',
    ]
    desk.script(*(("Bash", {"command": command}) for command in once + twice))
    for answered, command in enumerate(once + twice):
        card = phone.sees(command, "Allow", "Deny")
        phone.tap(card, "Allow")
        if command in twice:
            card = phone.sees("looks destructive", "Yes, run it", on=card)
            assert len(desk.recorded("verdicts")) == answered
            phone.tap(card, "Yes, run it")
        assert desk.recorded("verdicts", answered + 1)[-1] == {"behavior": "allow"}


def test_a_destructive_command_takes_a_second_tap_in_another_place(world):
    phone = world.phone
    (world.home / "src").mkdir()
    script = world.gonogo("gate", "Tidy?", "--", "rm", "-r", "src")
    card = phone.sees("Tidy?")
    for _ in range(2):
        phone.tap(card, "Approve")
    asked = phone.sees("rm -r src", "This looks destructive: it deletes files.", on=card)
    assert [[it["text"] for it in row] for row in asked.buttons] == [["Back"], ["Yes, run it"]]
    phone.tap(asked, "Back")
    assert "no longer on show" in phone.tap(asked, "Yes, run it")
    assert (script.poll(), (world.home / "src").exists()) == (None, True)
    phone.tap(card, "Approve")
    phone.tap(asked, "Yes, run it")
    assert (world.finish(script)[0], (world.home / "src").exists()) == (0, False)
    script = world.gonogo("gate", "Again?", "--", "rm", "-r", "src")
    phone.tap(phone.sees("Again?"), "Reject")
    assert world.finish(script)[0] == 10


def test_markup_formats_and_key_names_change_nothing(world):
    phone, name = world.phone, "<b>*a*;C-c\u202e"
    world.config.write_text(COUNT)
    desk = world.agent(name)
    phone.write(f"/bind {desk.pane.pane_id}")
    phone.sees("Bound to", "<b>*a*;C-c⟨U+202E⟩")
    desk.pane.cmd("select-pane", "-T", HOSTILE.replace("#", "##"))
    texts = [HOSTILE, "C-c", "Enter", "-t %0 ; kill-server", "#{pane_id} '\\\""]
    for text in texts:
        world.deliver(text)
    assert desk.recorded("prompts", len(texts)) == [text.replace("\x1b", "") for text in texts]
    (world.home / f"{name}.txt").write_text("x")
    world.output("notify", HOSTILE, "--file", f"{name}.txt")
    script = world.gonogo("gate", HOSTILE, "--", "echo", HOSTILE, cwd=desk.folder)
    card = phone.sees("asks", "#(touch pwned);C-c Enter⟨U+202E⟩⟨U+001B⟩[31m")
    assert [entity["type"] for entity in card.entities] == ["bold", "pre", "italic"]
    phone.tap(card, "Approve")
    assert world.finish(script)[1] == f"{HOSTILE}\n"
    phone.sees("Approved at", on=card)
    document = phone.until(lambda: [it for it in phone.bubbles if it.file], "the file")[0]
    assert document.file_name == "<b>*a*;C-c⟨U+202E⟩.txt"
    assert phone.sees("[c](d)", "Enter⟨U+202E⟩ [31m").entities == [
        {"type": "bold", "offset": 0, "length": 15}
    ]
    printed = world.output("log") + world.output("status") + world.log.read_text()
    assert ("\x1b" in printed, "\u202e" in printed, list(world.home.rglob("pwned"))) == (False, False, [])


@pytest.mark.parametrize(
    ("text", "line"), [("a\n12:00 Paired", r"a\n12:00 Paired"), ("\x1b[2J%s", r"\x1b[2J%s")]
)
def test_a_log_message_stays_on_its_line(caplog, text, line):
    with caplog.at_level(logging.WARNING):
        log.warning("%s", text)
    assert caplog.messages == [line]
