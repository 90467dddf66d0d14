"""Topics and groups."""

from tests.support.faults import COUNT

GROUP = -100


def topic(world, chat, title):
    def find():
        used = {bubble.thread for bubble in world.api.bubbles.values()}
        return [thread for thread, it in world.api.topics.items() if it == (chat, title) and thread in used]

    return world.phone.at(chat, world.phone.until(find, f"the topic {title}")[-1])


def test_each_agent_has_a_topic_which_comes_back_when_deleted(world):
    world.api.forums.add(1001)
    world.expected_refusals = ("thread not found", "not a forum")
    shop, blog = world.agent("shop"), world.agent("blog")
    world.phone.sees("shop", "blog")  # the board
    world.phone.write("/topics")
    world.phone.tap(world.phone.sees("Where should"), "A topic per agent")
    for name in ("shop", "blog"):
        there = topic(world, 1001, name)
        there.write(f"for {name}")
        there.sees(f"{name} · Claude\nI got")
    world.phone.write("/help")  # which reads nothing in the topics
    world.settle()
    assert world.store().one("SELECT count(*) FROM recent WHERE subject LIKE 'turn:%' AND topic != ''") == 2
    there = topic(world, 1001, "shop")
    there.write("build it")
    there.tap(there.sees("wants to run"), "Allow")
    there.sees("The build is done")
    assert (shop.recorded("prompts"), blog.recorded("prompts")) == (["for shop", "build it"], ["for blog"])

    del world.api.topics[there.thread]
    shop.wake("hello")
    there = topic(world, 1001, "shop")
    there.sees("I got 5")
    there.write("still bound")
    assert shop.recorded("prompts", 4)[-1] == "still bound"
    there.sees("I got 11")

    world.api.forums.clear()
    world.api.topics.clear()
    shop.wake("no topics")
    assert world.phone.sees("I got 9").thread is None


def test_a_group_reads_along_only_after_the_owners_tap_and_never_acts(world):
    desk, room, member = world.agent(), world.phone.at(GROUP), world.stranger.at(GROUP)
    world.api.admin_of.add(GROUP)
    world.expected_refusals = ("upgraded", "kicked")
    room.write("chatter")
    room.write("/bind@other_bot shop")
    room.write("/status")
    assert "All its members" in room.sees("Use this group").text
    room.write("/bind@gonogo_demo_bot shop")
    consent = room.sees("Use this group")
    intrusion = member.start_tap(consent, "Use this group")
    world.settle()
    assert [it.labels for it in room.bubbles if it.from_bot] == [["Use this group"]] * 2
    room.tap(consent, "Use this group")
    bound = room.sees("Bound to shop", "as a reply")

    room.write("more chatter")
    member.write("@gonogo_demo_bot from a member")
    member.write("from a member", reply_to=bound)
    anonymous = {"from": {"id": 1087968824, "is_bot": True, "first_name": "Group"}}
    room.write("@gonogo_demo_bot anonymous", sender_chat={"id": GROUP, "type": "supergroup"}, **anonymous)
    room.write("@gonogo_demo_bot hello")
    room.write("build it", reply_to=bound)
    card = room.sees("wants to run")
    tap = member.start_tap(card, "Allow")
    world.settle()
    assert (world.api.answers[tap], world.api.answers[intrusion]) == (None, None)
    assert desk.recorded("prompts") == ["hello", "build it"]
    assert not (desk.folder / "build").exists()

    world.api.migrated[GROUP] = -200
    upgraded = world.phone.at(-200)
    upgraded.write("the group goes on here")
    desk.press("1")
    upgraded.sees("The build is done")
    world.api.blocked.add(-200)
    desk.wake("kicked")
    assert world.phone.sees("can no longer post in your group").labels == ["Inbox"]
    world.phone.sees("I got 6")


def test_in_a_forum_a_project_has_a_topic_and_the_owners_own_stay_theirs(world):
    world.api.forums.add(GROUP)
    world.api.admin_of.add(GROUP)
    desk, room = world.agent(), world.phone.at(GROUP)
    world.phone.sees("shop")  # the board
    room.write("/topics")
    room.tap(room.sees("Use this group"), "Use this group")
    room.tap(room.sees("Where should"), "A topic per project")
    with world.api.changed:
        lunch = world.phone.at(GROUP, world.api.add_topic(GROUP, "Lunch"))
    lunch.write("noodles?")
    there = topic(world, GROUP, "shop")
    there.write("hello")
    there.tap(there.sees("It can go to shop"), "Send to shop")
    assert desk.recorded("prompts", 1) == ["hello"]
    there.sees("I got 5")
    assert [it.text for it in lunch.bubbles] == ["noodles?"]


def test_when_no_topic_can_be_made_nothing_changes_and_otherwise_the_binding_moves(world):
    phone, desk = world.phone, world.agent()
    world.bind()
    phone.write("/topics")
    choice = phone.sees("Where should")
    assert "Threaded Mode" in phone.tap(choice, "A topic per agent")
    world.deliver("in the main chat")
    assert not any("from now on" in text for text in world.bot_texts())
    world.api.forums.add(1001)
    phone.tap(choice, "A topic per agent")
    there = topic(world, 1001, "shop")
    there.sees("what you write here goes to it")
    there.write("in its topic")
    assert desk.recorded("prompts", 2) == ["in the main chat", "in its topic"]


def test_a_proposal_is_shown_where_it_was_asked_for(world):
    world.config.write_text(COUNT)
    world.api.admin_of.add(GROUP)
    phone, room = world.phone, world.phone.at(GROUP)
    room.write("/topics")
    room.tap(room.sees("Use this group"), "Use this group")
    with world.api.changed:  # so that they come in one poll
        phone.write("/run count job=private")
        room.write("/run count job=shared")
        room.write("chatter")
    phone.sees("run this?", "private")
    room.sees("run this?", "shared")


def test_a_bot_that_is_no_admin_does_not_promise_to_hear_its_name(world):
    desk, room = world.agent(), world.phone.at(GROUP)
    room.write("/bind shop")
    room.tap(room.sees("Use this group"), "Use this group")
    bound = room.sees("Bound to shop", "as a reply to me goes to it")
    room.write("@gonogo_demo_bot unheard")
    room.write("heard", reply_to=bound)
    assert desk.recorded("prompts", 1) == ["heard"]
    world.api.forums.add(GROUP)
    room.write("/topics")
    assert "an admin" in room.tap(room.sees("Where should"), "A topic per agent")
    world.api.admin_of.add(GROUP)
    room.write("/bind shop")
    room.sees("Bound to shop", "with my name in it")


def test_threads_that_the_client_opens_by_itself_count_as_the_main_chat(world):
    world.api.forums.add(1001)
    world.api.users_make_topics = True
    desk = world.agent()
    world.bind()
    world.deliver("first")
    world.deliver("second")
    assert desk.recorded("prompts", 2) == ["first", "second"]
    assert len({bubble.thread for bubble in world.phone.bubbles if not bubble.from_bot}) == 4
    assert sum("Disallow users to create new threads" in text for text in world.bot_texts()) == 1
    assert "Disallow users" in world.finish(world.gonogo("doctor", token=True))[1]
