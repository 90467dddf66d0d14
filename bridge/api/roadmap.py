"""A project and its state, as frozen values."""

from typing import Literal

from bridge.api.values import Id, Ids, OnHost, Value

Stage = Literal["todo", "doing", "blocked", "held", "done"]
SHOW = "show"  # the verb of an offer that only reads; its one word names an item
START = "start"  # an agent on the story that its first word names, or else on the next one


class Offer(Value):
    """A button that proposes this verb with these words."""

    label: str
    verb: Id
    words: Ids = ()
    is_foremost: bool = False


class Story(Value):
    id: Id
    title: str
    status: str  # in the system's own word
    stage: Stage
    note: str = ""
    place: Ids = ()  # the words by which its system's commands name it


class Phase(Value):
    title: str
    stories: tuple[Story, ...]
    note: str = ""
    offers: tuple[Offer, ...] = ()

    @property
    def done(self) -> int:
        return sum(story.stage == "done" for story in self.stories)


class Roadmap(Value):
    name: str = ""
    phases: tuple[Phase, ...]
    pipeline: bool = False  # its phases are states that stories pass through
    facts: tuple[str, ...] = ()
    next_story: Id = ""

    @property
    def stories(self) -> list[Story]:
        return [story for phase in self.phases for story in phase.stories]


class Ending(Value):
    """Of work that runs by itself. It is told once, by the first reading that finds it."""

    id: Id
    words: str
    failed: bool = False


class Snapshot(Value):
    """What one reading of a project found."""

    roadmaps: tuple[Roadmap, ...] = ()
    headline: str = ""  # a few words for the board
    facts: tuple[str, ...] = ()
    text: str = ""  # the system's own output, shown as it is
    offers: tuple[Offer, ...] = ()
    endings: tuple[Ending, ...] = ()

    @property
    def stories(self) -> list[Story]:
        return [story for roadmap in self.roadmaps for story in roadmap.stories]


class Worker(Value):
    """A live agent in a project."""

    name: Id
    state: str
    story: Id = ""


class Project(OnHost):
    name: Id
    folder: Id
    system: str
    trouble: str = ""
    headline: str = ""
    stories: int = 0
    done: int = 0
    blocked: int = 0
    set_aside: int = 0  # gates that still wait, with no open card
    agents: Ids = ()
    verbs: Ids = ()
