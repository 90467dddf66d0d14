"""What an agent or the owner writes arrives as it was written, and goes where it was meant to."""

import pytest

from bot.demo.sandbox import eventually


def entities(text, *styled):
    """Each is a type, the words that have it, and perhaps more fields."""
    found = []
    for kind, words, *more in styled:
        offset = len(text[: text.index(words)].encode("utf-16-le")) // 2
        length = len(words.encode("utf-16-le")) // 2
        found.append({"type": kind, "offset": offset, "length": length, **dict(*more)})
    return found


def test_an_agents_words_lose_nothing_and_become_no_commands_or_links(world):
    phone, desk = world.phone, world.agent("example.com")
    words = "Type /clear, read **README.md** and run deploy.sh, says @someone in #general. 2*3*4"
    table = "| name | type |\n|---|---|\n| port | `int | None` |"
    reply = f"{words}\n\nrm out/*.o out/*.map\n\n{table}\n\nSee https://example.org/pull/1."
    desk.script(
        ("Bash", {"command": "ls", "description": words}), ("ExitPlanMode", {"plan": words}), reply=reply
    )
    for title, label in (("wants to run", "Allow"), ("has a plan", "Approve")):
        card = phone.sees(title, words if label == "Allow" else words.replace("**", ""))
        assert card.tappable == []
        phone.tap(card, label)
    answer = phone.sees("read README.md and run deploy.sh", "2*3*4", "rm out/*.o out/*.map", "int | None")
    assert answer.tappable == ["https://example.org/pull/1"]
    phone.write("/screen")
    assert phone.sees("example.com", "Refresh").tappable == []
    phone.write("/help")
    assert "/status" in phone.sees("/bind").tappable


def test_the_owners_formatting_and_quote_reach_the_agent(world):
    phone, desk = world.phone, world.agent()
    bound = world.bind()
    text = "🙂 In init.py call run() as the docs say, 234:\nif x:\n  y\nthanks"
    styled = [
        ("italic", "init"),
        ("code", "run()"),
        ("text_link", "the docs", {"url": "https://example.org/docs"}),
        ("bold", "3"),
        ("pre", "if x:\n  y", {"language": "python"}),
    ]
    phone.write(text, entities=entities(text, *styled))
    phone.write("do this one", reply_to=bound, quote={"text": "2. Add tests\nfor the cart", "position": 0})
    item = {
        "label": "•",
        "blocks": [{"type": "paragraph", "text": ["see ", {"type": "code", "text": "a.py"}]}],
    }
    blocks = [{"type": "heading", "size": 2, "text": "Plan"}, {"type": "list", "items": [item]}]
    phone.write("", rich_message={"blocks": blocks})
    assert desk.recorded("prompts", 3) == [
        "🙂 In __init__.py call `run()` as [the docs](https://example.org/docs) say, 2**3**4:\n"
        "```python\nif x:\n  y\n```\nthanks",
        "> 2. Add tests\n> for the cart\n\ndo this one",
        "## Plan\n\n- see `a.py`",
    ]


def test_a_name_that_was_copied_in_bold_still_names_its_agent(world):
    world.agent()
    world.phone.write(
        "/bind shop", entities=entities("/bind shop", ("bot_command", "/bind"), ("bold", "shop"))
    )
    assert world.phone.sees("Bound to shop").tappable == []
    world.phone.write("/unbind", entities=entities("/unbind", ("code", "/unbind")))
    world.phone.sees("Unbound from shop")
    script = world.gonogo("ask", "Which file?")
    styled = entities("init.py", ("italic", "init")) + entities("init.py", ("code", ".py"))
    world.phone.write("init.py", reply_to=world.phone.sees("Which file?"), entities=styled)
    assert world.finish(script)[1] == "__init__.py\n"


def test_a_long_message_with_one_line_break_is_submitted(world):
    desk, text = world.agent(), "word " * 200 + "\nand a second line"
    world.bind()
    world.deliver(text)
    assert desk.recorded("prompts", 1) == [text]


def test_unbind_under_one_agents_message_leaves_another_bound(world):
    phone, _, blog = world.phone, world.agent("shop"), world.agent("blog")
    shops = world.panel(world.bind("shop"))
    blogs = world.panel(world.bind("blog"))
    assert "blog is, and stays so" in phone.tap(shops, "Unbind")
    world.deliver("still for blog")
    assert blog.recorded("prompts", 1) == ["still for blog"]
    phone.tap(blogs, "Unbind")
    phone.sees("Unbound from blog")


def test_a_start_that_fails_leaves_the_binding(world):
    phone, desk = world.phone, world.agent()
    world.config.write_text('[agents.broken]\nargv = ["false"]\n')
    world.bind()
    phone.write("/new shop broken")
    card = phone.sees("start Broken?")
    phone.tap(card, "Approve")
    phone.sees("did not start", on=card)
    phone.sees("still goes to shop")
    world.deliver("still here")
    assert desk.recorded("prompts", 1) == ["still here"]


def test_a_keyboard_of_long_labels_stays_within_telegrams_size(world):
    options = [f"{number} " + "語" * 70 for number in range(50)]
    script = world.gonogo("ask", "Which?", *(f"--option={option}" for option in options))
    card = world.phone.sees("Reject")
    world.phone.tap(card, card.labels[49])
    assert world.finish(script)[:2] == (0, f"{options[49]}\n")


@pytest.mark.parametrize("is_local", [True, False])
def test_a_self_hosted_server_gives_files_only_from_its_own_disk(world, is_local):
    desk = world.agent()
    world.bind()
    world.api.self_hosted, world.api.local_folder = True, world.home if is_local else None
    world.phone.attach("document", b"the content", "notes.txt")
    if is_local:
        path = eventually(lambda: desk.recorded("prompts"), "the prompt")[0].split("@")[1].strip()
        assert (world.home / path).read_bytes() == b"the content"
    else:
        assert world.api.token not in world.phone.sees("nothing was typed", "--local").text
