import signal
from contextlib import ExitStack, closing, nullcontext

import pytest
from hypothesis import settings

from bot.demo import phone
from tests.support.hosts import Site
from tests.support.stalls import stalling
from tests.support.world import World

# A shell starts background jobs with Ctrl-C ignored, and children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--stalls", metavar="SEED", help="hold up each bridge, its tmux and its calls now and then"
    )


def _world(request, split):
    seed = request.config.getoption("stalls")
    with closing(World(split)) as world:
        with stalling(world, f"{seed} {request.node.nodeid}") if seed else nullcontext():
            yield world
        world.check_health()


@pytest.fixture
def patience(monkeypatch):
    """For a real agent to start on a busy machine, or an edit to wait out the chat's minute of budget."""
    monkeypatch.setattr(phone, "PATIENCE_SECONDS", 90)


@pytest.fixture
def bare(request):
    """A scratch machine with no bridge running."""
    yield from _world(request, split=False)


@pytest.fixture
def world(bare):
    """A running bridge with a paired phone."""
    bare.boot().pair()
    return bare


@pytest.fixture(params=["one process", "two processes"])
def either(request):
    """The same, and again with the machine in a second process."""
    for world in _world(request, split=request.param == "two processes"):
        world.boot().pair()
        yield world


@pytest.fixture
def sites():
    """Makes machines that can reach one another."""
    made = []
    with ExitStack() as stack:

        def make(kind=Site):
            made.append(stack.enter_context(closing(kind())))
            return made[-1]

        yield make
        for site in made:
            site.check_health()
