"""Following an agent, catching up, and talking to several."""

import json
import os
import time

import pytest

from bot.demo.sandbox import eventually
from bridge.agents.kinds import edits, transcripts
from tests.support import samples
from tests.support.terminals import Client
from tests.support.world import Desk

LIST = ("Bash", {"command": "ls"})


def rings(world):
    world.settle()
    return [it.text.split("\n")[0] for it in world.phone.bubbles if it.from_bot and not it.silent]


def styled(bubble, style):
    units = bubble.text.encode("utf-16-le")
    ranges = [(it["offset"], it["offset"] + it["length"]) for it in bubble.entities if it["type"] == style]
    return [units[2 * start : 2 * end].decode("utf-16-le") for start, end in ranges]


@pytest.fixture
def desk(world):
    desk = world.agent()
    world.bind()
    return desk


def test_a_card_carries_the_words_before_it_and_shrinks_once_answered(world, desk):
    phone = world.phone
    calls = [
        ("Say", "First, a look."),
        LIST,
        ("Say", "CAUTION: this wipes dev.db, see /clear."),
        ("Bash", {"command": "make"}),
    ]
    world.deliver(desk.scripted(*calls, reply="All done."))
    phone.tap(phone.sees("wants to run\nFirst, a look.\nls"), "Allow")
    card = phone.sees("wants to run", "make")
    assert (styled(card, "blockquote"), card.tappable) == (["CAUTION: this wipes dev.db, see /clear."], [])
    phone.tap(card, "Allow")
    closed = phone.sees("Allowed at", on=card)
    [time_of_day], [folded] = styled(closed, "date_time"), styled(closed, "expandable_blockquote")
    assert closed.text == f"Allowed at {time_of_day} · shop · make\n{folded}"
    reply = phone.sees("All done.")
    assert styled(reply, "expandable_blockquote") == [
        "First, a look.\n\nCAUTION: this wipes dev.db, see /clear."
    ]


def test_the_live_message_is_a_draft_that_is_masked_with_what_came_before(world, desk):
    secret = "Zq8WmPv0Lr5TnXy2"
    todos = [
        {"content": "Add the field", "status": "completed"},
        {"content": "Test it", "status": "in_progress"},
    ]
    calls = [
        ("TodoWrite", {"todos": todos}),
        LIST,
        ("Say", "Your new password is:"),
        ("Say", f"`{secret}`\nKeep it safe."),
    ]
    world.deliver(desk.scripted(*calls, ("Wait", "go on")))
    for title in ("wants to use", "wants to run"):
        world.phone.tap(world.phone.sees(title, "Deny"), "Allow")
    draft = eventually(lambda: [it for it in world.api.drafts if "Keep it safe" in it.text], "a draft")[0]
    assert draft.text.endswith("Keep it safe.\n☑ Add the field\n▸ Test it\n$ ls")
    (desk.folder / "go on").touch()
    world.phone.sees("Keep it safe", "The turn is over")
    assert not any(secret in it.text for it in (*world.api.drafts, *world.phone.bubbles))
    assert not any("is working" in text for text in world.bot_texts())


def test_an_edit_has_line_numbers_and_context_unless_its_file_is_named_like_secrets(world, desk):
    for name, wanted in (
        ("app.py", "app.py\n2   b\n3   c\n4 - d\n4 + D\n5   e\n"),
        (".env", ".env\n- d\n+ D\n"),
    ):
        (desk.folder / name).write_text("a\nb\nc\nd\ne\n")
        desk.script(("Edit", {"file_path": str(desk.folder / name), "old_string": "d", "new_string": "D"}))
        world.phone.tap(world.phone.sees(f"wants to edit\n{wanted}", "Deny"), "Deny")
        desk.shows("Interrupted")


def test_an_edit_that_the_file_does_not_bear_out_is_shown_as_given(tmp_path):
    (path := tmp_path / "a").write_text("x\nx\n")
    assert edits.replacing(str(path), "x", "y") == "- x\n+ y"
    assert edits.replacing(str(path), "x\nx\n", "x\nx") == "- x\n- x\n- \n+ x\n+ x"


def test_the_lines_round_an_edit_are_masked_as_the_text_that_they_are(tmp_path):
    text = "- name: DB_PASSWORD\n  value: hunter2Xy9zQq81\n- name: PORT\n  value: 80\n"
    (path := tmp_path / "pod.yaml").write_text(text)
    diff = "@@ -1,4 +1,4 @@\n - name: DB_PASSWORD\n   value: hunter2Xy9zQq81\n"
    diff += " - name: PORT\n-  value: 80\n+  value: 81"
    wanted = "2     value: [masked]\n3   - name: PORT\n4 -   value: 80\n4 +   value: 81"
    assert [edits.replacing(str(path), ": 80", ": 81"), edits.numbered("pod.yaml", diff)] == [wanted] * 2


@pytest.mark.parametrize("count", [300, 780, 30_000])
def test_a_long_write_can_be_allowed_and_its_buttons_name_it(world, desk, count):
    token = samples.github_token()
    content = "".join(f"line {number} of a long file\n" for number in range(count)) + f"key = {token}\n" * 99
    content += "\n".join(["more of it, and then some more"] * (count // 10))
    desk.script(("Write", {"file_path": str(desk.folder / "big.py"), "content": content}))
    card = world.phone.sees("Allow", "Deny")
    assert all(name in card.text for name in ("shop · Claude wants to write", "big.py"))
    files = [it for it in world.phone.bubbles if it.file]
    shown = "".join(it.file.decode() for it in files) or "".join(world.bot_texts())
    assert f"line {count - 1} of" in shown
    assert token not in shown
    assert [(it.file_name, it.id < card.id) for it in files] == [("big.py.txt", True)] * (count > 300)
    world.phone.tap(card, "Allow")
    assert desk.recorded("verdicts", 1) == [{"behavior": "allow"}]
    world.phone.sees("The turn is over")
    assert len([it for it in world.phone.bubbles if it.file]) == len(files)


def test_a_turn_at_the_desk_comes_once_the_owner_has_left(world):
    desk = world.agent()
    for prompt in ("first", "the second"):
        desk.enter(prompt)
        desk.shows(f"I got {len(prompt)} char")
    world.phone.sees("shop · finished, unread")
    assert not any("I got" in text for text in world.bot_texts())
    world.restart()
    assert not world.phone.sees("I got 10").silent
    assert not any("I got 5" in text for text in world.bot_texts())


def test_last_and_a_binding_show_a_turn_from_before_the_bridge(bare):
    desk = bare.agent()
    desk.enter("hello there")
    desk.shows("I got 11")
    [transcript] = bare.home.glob(".claude/projects/*/*.jsonl")
    eventually(lambda: "I got 11" in transcript.read_text(), "the transcript")
    with transcript.open("ab") as file:
        file.write(
            b'{"type": "assistant", "mess\xff\n[1]\n{"type": "assistant", "message": 7}\n'
            b'{"type": "assistant", "message": {"content": [{"type": "text", "text": null}]}}\n'
            + b"x" * (3 << 20)
            + b"\n"
        )
    bare.boot().pair()
    bare.phone.write("/last")
    bare.phone.sees("shop · Claude", "You: hello there\nI got 11")
    assert "I got 11" in bare.bind().text


@pytest.mark.parametrize("sizes", [[], [0], [5], [70_000, 3, 0, 200_000], [3, 3 << 20, 4], [3 << 20, 1]])
def test_lines_from_the_end_leave_out_only_the_overlong(tmp_path, sizes):
    content = b"".join(bytes([65 + number]) * size + b"\n" for number, size in enumerate(sizes))
    (tmp_path / "a").write_bytes(content)
    found = [(at, line) for at, line in transcripts.lines_from_the_end(str(tmp_path / "a")) if line]
    assert [len(line) for _, line in found] == [size for size in sizes[::-1] if 0 < size < 2 << 20]
    assert all(content[at:].startswith(line + b"\n") for at, line in found)


def past_session(world, name, folder, age, **more):
    (world.home / folder).mkdir(parents=True, exist_ok=True)
    about = {"sessionId": name, "cwd": str(world.home / folder), **more}
    records = [
        {"type": "user", "message": {"content": f"Task of {name}"}, **about},
        {
            "type": "assistant",
            "message": {"content": [{"type": "text", "text": f"Reply of {name}"}]},
            **about,
        },
    ]
    path = world.home / f".claude/projects/x/{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{damaged\n" + "".join(json.dumps(it) + "\n" for it in records))
    os.utime(path, (time.time() - age,) * 2)


def test_sessions_lists_only_what_a_person_had_and_may_be_shown(world, desk):
    world.deliver("still running")
    world.config.write_text('ignore = ["~/clients"]')
    past_session(world, "old", "blog", 3 * 86400)
    past_session(world, "new", "shop", 600)
    past_session(world, "secret", "clients/a", 60)
    past_session(world, "worker", "shop", 60, entrypoint="sdk-cli")
    world.phone.write("/sessions")
    listed = world.phone.sees("1. Task of new\nshop · Claude · 10 min ago\nReply of new", "3 days ago")
    assert listed.labels == ["Resume 1. Task of new", "Resume 2. Task of old"]
    world.phone.write("/sessions blog")
    assert world.phone.sees("1. Task of old").labels == ["Resume 1. Task of old"]


def test_new_takes_a_folder_under_a_root_and_no_other(bare):
    (bare.home / "code/team/api/.git").mkdir(parents=True)
    (bare.home / "code/notes").mkdir()
    (bare.home / "code/out").symlink_to(bare.home)
    bare.config.write_text('roots = ["~/code"]\n[agents.cat]\n')
    bare.boot().pair()
    for word in ("", "..", "out", "/etc", "~"):
        bare.phone.write(f"/new {word}")
        assert bare.phone.sees("project", "api").labels == ["api"]
    for word, folder in (("api", "team/api"), ("notes", "notes"), ("~/code/team", "team")):
        bare.phone.write(f"/new {word} cat")
        assert bare.phone.sees("start Cat?", f"in ~/code/{folder}").silent


def test_attach_goes_to_the_agent_s_pane(world, desk):
    blog, client = world.agent("blog"), Client(world)
    assert "shop, blog" in world.error("attach", "nobody")
    shell = Desk(world, world.open_pane(["sh"], world.home), world.home)
    shell.pane.window.select()
    shell.enter("gonogo attach blog")
    client.shows("Sample agent")
    assert world.run("tmux", "display", "-p", "#{pane_id}").strip() == blog.pane.pane_id


def test_three_agents_in_one_chat_take_no_tap(world):
    phone, desks = world.phone, {name: world.agent(name) for name in ("shop", "blog", "api")}
    world.deliver("@shop one")
    first = phone.sees("shop · Claude")
    for text in ("two", "@Blog: three", "four", "@api, five"):
        world.deliver(text)
    phone.sees("Your text goes to api")
    world.move_clock(3 * 3600)
    phone.write("six", reply_to=first)
    desks["shop"].recorded("prompts", 3)
    (desks["shop"].folder / "notes.md").touch()
    world.deliver("@notes.md seven")
    phone.write("@blgo eight")
    assert "Send to blog" in phone.sees("@blgo is no agent and no file").labels
    got = {name: desk.recorded("prompts") for name, desk in desks.items()}
    assert got == {
        "shop": ["one", "two", "six", "@notes.md seven"],
        "blog": ["three", "four"],
        "api": ["five"],
    }
    world.settle()
    changes = [it for it in phone.bubbles if it.text.startswith(("Now talking", "Bound to"))]
    assert [(it.text[15:-1], it.silent) for it in changes] == [(name, True) for name in (*desks, "shop")]


def test_topics_address_their_agents_after_three_idle_hours_and_never_a_successor(world):
    world.api.forums.add(1001)
    desks = {name: world.agent(name) for name in ("shop", "blog", "api")}
    world.phone.sees(*desks)
    world.phone.write("/topics")
    world.phone.tap(world.phone.sees("Where should"), "A topic per agent")
    topics = {name: world.phone.at(1001, world.phone.sees(f"{name} speaks here").thread) for name in desks}
    world.move_clock(3 * 3600)
    topics = {
        name: world.phone.at(1001, there.thread) for name, there in topics.items()
    }  # on the moved clock
    for name, there in topics.items():
        there.write(f"for {name}")
        there.sees(f"{name} · Claude")
    topics["shop"].write("@blog by name")
    topics["blog"].sees("I got 7")
    topics["shop"].write("still the shop")
    assert desks["shop"].recorded("prompts", 2) == ["for shop", "still the shop"]
    assert desks["blog"].recorded("prompts") == ["for blog", "by name"]
    desks["api"].pane.kill()
    topics["api"].sees("has ended")
    successor = world.agent("api")
    successor.wake("hello")
    topics["api"].sees("I got 5")
    topics["api"].write("for the old one")
    topics["api"].sees("Held", "for the old one")


def test_text_can_wait_for_the_end_of_a_turn_and_be_cancelled(world, desk):
    phone = world.phone
    world.deliver(desk.scripted(("Wait", "go on")))
    notices = []
    for text in ("never mind", "then this"):
        phone.write(text)
        notice = phone.sees("Joins shop's turn", text)
        phone.tap(notice, "After this turn")
        notices.append(phone.sees("Waits for the end", on=notice))
    phone.tap(notices[0], "Discard")
    world.move_clock(60)
    world.restart()
    world.settle()
    assert "then this" not in desk.screen()
    (desk.folder / "go on").touch()
    assert desk.recorded("prompts", 2)[1:] == ["then this"]


def test_an_edit_is_offered_as_a_correction_to_the_agent_that_got_the_message(world, desk):
    phone, blog = world.phone, world.agent("blog")
    sent = phone.write("use port 80")
    phone.sees("I got 11")
    world.deliver("@blog hello")
    phone.edit(sent, "use port 80")
    phone.edit(sent, "use port 8080")
    offer = phone.sees("You edited a message to shop", "8080")
    assert len(desk.recorded("prompts")) == 1
    phone.tap(offer, "Send as a correction")
    assert desk.recorded("prompts", 2)[1] == "A correction to my earlier message:\n\nuse port 8080"
    assert (blog.recorded("prompts"), sum("You edited" in text for text in world.bot_texts()) <= 1) == (
        ["hello"],
        True,
    )


def test_after_other_the_next_message_is_the_answer(world, desk):
    blog = world.agent("blog")
    blog.wake("pick a database")
    world.phone.tap(world.phone.sees("Which database"), "Other…")
    assert world.phone.sees("Your answer:").wants_reply
    world.phone.write("DuckDB")
    world.phone.sees("The shop will use DuckDB")
    assert desk.recorded("prompts") == []
    world.deliver("back to the shop")
    assert desk.recorded("prompts", 1) == ["back to the shop"]


def test_with_the_phone_in_hand_nothing_rings_until_it_is_put_down(world, desk):
    phone = world.phone
    world.deliver("build it")
    phone.tap(phone.sees("wants to run"), "Allow")
    phone.sees("The build is done")
    world.deliver("build it again")  # so that reply has been read
    card = phone.sees("wants to run", "Deny")
    assert rings(world) == []
    world.put_the_phone_down()
    assert phone.sees("Still open").text == "Still open: shop · Claude wants to run"
    phone.tap(card, "Allow")
    phone.sees("The build is done")
    world.put_the_phone_down()
    phone.sees("Unread: shop")
    world.put_the_phone_down()
    world.output("notify", "Later news")
    phone.sees("Later news")
    assert len(rings(world)) == 3


def test_an_agent_answers_where_it_was_asked_even_after_another_was_addressed(world, desk):
    world.agent("blog")
    group = world.phone.at(-100)
    world.api.admin_of.add(-100)
    group.write("/bind shop")
    group.tap(group.sees("Use this group"), "Use this group")
    group.sees("Bound to shop")
    world.deliver("@shop " + desk.scripted(("Wait", "go on"), reply="For you alone."))
    world.deliver("@blog hello")
    (desk.folder / "go on").touch()
    world.phone.sees("For you alone.")


def test_addressing_an_agent_ends_the_wait_for_words_and_a_reply_to_oneself_keeps_its_agent(world, desk):
    phone, blog = world.phone, world.agent("blog")
    blog.wake("pick a database")
    phone.tap(phone.sees("Which database"), "Other…")
    first = phone.write("@shop fix it", reply_to=phone.sees("Your answer:"))
    desk.recorded("prompts", 1)
    world.deliver("and add tests")
    phone.write("@blog")
    phone.sees("Now talking to blog")
    phone.write("and docs", reply_to=first)
    assert desk.recorded("prompts", 3) == ["fix it", "and add tests", "and docs"]
    assert len(world.store().view.cards()) == 1


def test_an_edit_of_waiting_text_replaces_it_and_may_name_another_agent(world, desk):
    phone, blog = world.phone, world.agent("blog")
    world.deliver(desk.scripted(("Wait", "go on")))
    sent = phone.write("@shop drop the table")
    phone.tap(phone.sees("Joins shop's turn"), "After this turn")
    phone.edit(sent, "@blog drop the table")
    phone.tap(phone.sees("you edited this, for blog"), "Send")
    assert blog.recorded("prompts", 1) == ["drop the table"]
    (desk.folder / "go on").touch()
    phone.sees("The turn is over")
    world.settle()
    assert len(desk.recorded("prompts")) == 1
