"""Nobody but the owner acts, and nothing acts through a lock. The tables are the product's own."""

from typing import get_args

from bot.chat.commands.locking import STILL_ALLOWED
from bot.chat.commands.table import COMMANDS
from bot.demo.sandbox import eventually
from bot.telegram.outbox import Outbox
from bridge.api.proposals import RunCommand
from bridge.api.values import Ref
from renderers.text import actions
from renderers.text.message import Button
from tests.support.faults import COUNT

GROUP = -100
ANONYMOUS = {"id": 1087968824, "is_bot": False, "first_name": "Group"}
FORWARDED = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "x"}}


X = Ref("", "x")
TAPS = [
    actions.Propose(host="", what=RunCommand(words=("count",))),
    actions.OnCard(gate=X, verb="show"),
    actions.Choose(gate=X, choice="approve"),
    actions.OnQuestion(gate=X, verb="done", question=0),
    *(actions.OnAgent(agent=X, verb=verb) for verb in get_args(actions.AgentVerb)),
    actions.Retry(agent=X, turn="x"),
    actions.PressKey(agent=X, picture="x"),
    actions.Page(agent=X, picture="x"),
    actions.PageAsText(agent=X, back=0),
    actions.GoLive(agent=X, picture="x"),
    actions.SendHeld(held="x", agent=X),
    actions.AfterTheTurn(held="x"),
    actions.ShowDiff(of=X),
    actions.OpenFile(agent=X, review="x", path="x"),
    actions.ReadScript(gate=X, path="x"),
    actions.SendFailure(gate=X, agent=X),
    actions.Continue(agent=X),
    actions.DiscardHeld(held="x"),
    actions.UseOnCard(held="x", gate=X, question=0),
    actions.ShowState(project=X),
    actions.Recall(entries=(1,)),
    actions.ShowPhases(project=X, roadmap=0),
    actions.ShowPhase(project=X, roadmap=0, title="x"),
    actions.ShowItem(project=X, item="x"),
    actions.FetchFile(project=X, path="x"),
    actions.JoinGroup(chat=GROUP, then=actions.Command(name="topics")),
    actions.LeaveGroup(),
    actions.ChooseTopics(per="agent"),
    actions.Lock(),
    *(actions.Command(name=name) for name in COMMANDS),
]


def every_button(world):
    """The token of each button sent so far, and of one for every kind of tap and every command."""
    assert {type(action) for action in TAPS} == set(get_args(actions.Action))
    store = world.store()
    for action in TAPS:
        Outbox(store)._token(Button("x", action))
    rows = store.run("SELECT token, action FROM buttons")
    return {token: actions.ACTION.validate_json(action) for token, action in rows}


def tables(world):
    names = ("audit", "cards", "held", "leases", "groups", "topics", "followed")
    return {name: world.store().run(f"SELECT * FROM {name}").fetchall() for name in names}


def test_no_command_and_no_button_works_for_anyone_else(world):
    phone, desk = world.phone, world.agent()
    group = phone.at(GROUP)
    group.write("/bind shop")
    group.tap(group.sees("Use this group"), "Use this group")
    group.sees("Bound to")
    script = world.gonogo("gate", "Ship it?")
    card = phone.sees("Ship it?")
    world.settle()
    before, said = tables(world), sum(it.from_bot and not it.pinned for it in world.api.bubbles.values())
    world.api._allowed.append("edited_message")
    member, admin = world.stranger.at(GROUP), world.stranger.at(GROUP)
    admin.user = ANONYMOUS

    def edit(text):
        message = world.api.add(phone.chat, False, text=text).as_message()
        world.api.push("edited_message", {**message, "from": phone.user})

    speakers = {
        "a stranger": world.stranger.write,
        "a member of the group": member.write,
        "an anonymous admin": lambda text: admin.write(text, sender_chat={"id": GROUP, "type": "supergroup"}),
        "the owner's channel": lambda text: group.write(text, sender_chat={"id": -7, "type": "channel"}),
        "a stranger's forward": lambda text: world.stranger.write(text, **FORWARDED),
        "the owner's edit": edit,
    }
    texts = ["@gonogo_demo_bot hello", "/start", "/start code", "/mute 2h", *(f"/{it}" for it in COMMANDS)]
    with world.api.changed:
        for speak in speakers.values():
            for text in texts:
                speak(text)
        taps = [
            who.press(world.api.add(who.chat, False), token)
            for who in (world.stranger, member, admin)
            for token in every_button(world)
        ] + [world.stranger.start_tap(card, "Approve")]
    world.settle()
    assert sum(it.from_bot and not it.pinned for it in world.api.bubbles.values()) == said + 1  # the help
    assert {world.api.answers[tap] for tap in taps} == {None}

    for text in texts:
        phone.write(text, **FORWARDED)
    refusal = "A forwarded message is never acted on"
    store = world.store()

    def refusals():
        queued = store.one("SELECT count(*) FROM outbox WHERE post LIKE ?", f"%{refusal}%")
        return queued + sum(refusal in text for text in world.bot_texts())

    eventually(lambda: refusals() == len(texts), "a refusal of each forward")
    assert (tables(world), store.get("muted-until"), script.poll()) == (before, None, None)
    assert desk.recorded("prompts") == []


def test_guessing_neither_pairs_nor_locks_the_owner_out_nor_fills_the_disk(bare):
    bare.boot()
    code = bare.pairing_code()
    assert len(code) * 6 >= 128
    with bare.api.changed:
        for guess in range(300):
            bare.stranger.write(f"/start {code[:-4]}{guess:04}")
    bare.phone.write(f"/start {code}")
    bare.phone.sees("Paired")
    store = bare.store()
    eventually(lambda: store.one("SELECT count(*) FROM inbox") == 1, "the guesses to be forgotten")
    assert not any(bubble.from_bot for bubble in bare.stranger.bubbles)


def test_a_lock_holds_against_every_command_and_button_until_unlocked_at_the_desk(world):
    phone, desk = world.phone, world.agent()
    world.config.write_text(COUNT)
    world.bind()
    script = world.gonogo("gate", "Ship it?")
    card = phone.sees("Ship it?")
    phone.write("/lock")
    phone.tap(phone.sees("Lock gonogo?"), "Lock")
    phone.sees("Locked")
    world.settle()
    world.restart()
    assert "Locked" in world.output("status")
    allowed = [actions.Command(name=name) for name in STILL_ALLOWED]
    allowed.append(actions.Command(name="help", arguments="all"))
    barred = [token for token, action in every_button(world).items() if action not in allowed]
    assert len(barred) > len(TAPS) - len(allowed)
    taps = [phone.press(card, token) for token in barred]
    assert {phone.answer(tap)[:6] for tap in taps} == {"Locked"}
    for text in ("typed while locked", "/unlock", "/run count job=1", "/screen"):
        sent = phone.write(text)
        assert phone.sees("Locked").reply_to == sent.id
    assert script.poll() is None
    world.output("unlock")
    world.phone.sees("Unlocked at the desk")
    phone.tap(card, "Approve")
    assert world.finish(script)[0] == 0
    world.deliver("after")
    assert desk.recorded("prompts", 1) == ["after"]
    assert [it["decision"] for it in world.audit() if "ocked" in it["decision"]] == ["Locked", "Unlocked"]
    state = world.chat_home / "state"
    private = [state, state / "bridge.sock", *state.glob("*.db*")]
    assert [path.name for path in private if path.stat().st_mode & 0o077] == []


def test_text_that_waits_behind_a_dialog_does_not_go_through_a_lock(world):
    phone, desk = world.phone, world.agent()
    world.bind()
    world.deliver("build it")
    phone.sees("wants to run")
    phone.write("later")
    phone.tap(phone.sees("Held"), "Send")
    world.output("lock")
    desk.answer("1")
    held = phone.sees("Held", "Locked")
    assert desk.recorded("prompts") == ["build it"]
    world.output("unlock")
    phone.tap(held, "Send")
    assert desk.recorded("prompts", 2) == ["build it", "later"]
