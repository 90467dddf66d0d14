"""By buttons alone, with the real dw and the real Claude Code."""

import shutil

from tests.support import projects
from tests.support.projects import answer, follow, status_of

template = projects.template
STORY = "SH-0-03"


def test_from_the_projects_to_a_story_that_is_done(world, model, template):
    phone, shop = world.phone, shutil.copytree(template, model.folder, dirs_exist_ok=True)
    (shop / ".mcp.json").unlink()  # Claude would first ask about dw's server
    follow(world, shop)
    phone.write("/projects")
    phone.tap(phone.sees("Nothing waits", "shop"), "shop")
    phone.tap(phone.sees("What next?"), "Phase 0 — Setup")
    phone.tap(phone.sees("New story…"), f"· {STORY} Add a discount code")
    phone.tap(page := phone.sees("needs evidence"), "Start an agent")
    answer(world, phone.sees(f"start Claude on {STORY}?"), "Approve", "shop runs in ~/shop")
    phone.sees("shop · Claude\nReceived")
    assert model.prompts[0].startswith(f"Work on {STORY}: Add a discount code.")
    phone.tap(phone.sees("shop is on it", on=page), "Ask shop for evidence")
    phone.tap(phone.sees("ask shop for evidence?"), "Send")
    phone.tap(phone.sees("wants to run", f"evidence capture shop 0 {STORY} -- true"), "Allow")
    answer(world, phone.sees(f"{STORY} has evidence", "true · exit status 0"), "Mark done", "Marked done")
    assert status_of(world, shop, STORY) == "done"
