import shutil
from contextlib import closing

import pytest

from tests.real import agents
from tests.real.model import Model


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each OpenCode fills a core for a long time as it starts, so they take turns."""
    for item in items:
        if "opencode" in item.name:
            item.add_marker(pytest.mark.xdist_group("opencode"))


@pytest.fixture(autouse=True)
def always_patient(patience):
    pass


@pytest.fixture
def model(bare):
    with closing(Model(bare.home / "shop")) as model:
        agents.prepare(bare, model, bare.home / "blog")
        bare.output("hooks", "install")
        yield model


@pytest.fixture
def world(bare, model):
    """The bridge starts after `model` has set the environment, as `/new` hands it on."""
    bare.boot().pair()
    return bare


@pytest.fixture
def tab(bare):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env=bare.env)
        tab, errors = browser.new_page(viewport={"width": 1280, "height": 800}), []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        assert errors == []


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A failure shows what the agents' panes held."""
    report = yield
    if report.failed and call.when == "call" and (world := item.funcargs.get("bare")):
        report.sections += [(pane.pane_id, "\n".join(pane.capture_pane())) for pane in world.panes()[1:]]
        report.sections += [("desk", desk.screen()) for desk in world.desks]
        report.sections += [("log", world.log.read_text()[-3000:] if world.log.exists() else "")]
        report.sections += [("chat", "\n".join(repr(it.text[:200]) for it in world.phone.bubbles[-12:]))]
    return report
