"""An agent in a repository, whose turns last for as long as a test makes changes."""

import os
import uuid
from contextlib import contextmanager

from bot.demo.sandbox import eventually
from tests.support.projects import GIT, commit, repository, write


def contents(folder):
    """Each file's bytes and whether it can be run, or where it links to."""
    found = {}
    for above, folders, files in folder.walk():
        folders[:] = [name for name in folders if name != ".git"]
        for path in (above / name for name in files if not name.endswith(".jsonl")):
            about = os.readlink(path) if path.is_symlink() else (path.read_bytes(), os.access(path, os.X_OK))
            found[str(path.relative_to(folder))] = about
    return found


class Workshop:
    def __init__(self, world, files=(), name="shop"):
        self.world, self.phone = world, world.phone
        self.folder = repository(world, name)
        write(self.folder / ".git/info/exclude", "*.jsonl\nbuild/\n")
        for path, text in dict(files).items():
            self.write(path, text)
        self.commit("First")
        self.write("prompts.jsonl", "")  # where the agent keeps its record
        self.desk = world.agent(name)
        world.bind(name)

    def write(self, path, text):
        return write(self.folder / path, text)

    def git(self, *arguments):
        return self.world.run(*GIT, *arguments, cwd=self.folder)

    def commit(self, subject):
        self.git("add", "-A")
        commit(self.world, self.folder, subject)

    def snapshots(self):
        return set(self.world.home.glob("gonogo/state/snapshots/*/refs/tags/*-before"))

    @contextmanager
    def turn(self, *calls, reply="The turn is over."):
        end, earlier = self.world.home / uuid.uuid4().hex, self.snapshots()
        self.world.deliver(self.desk.scripted(("Wait", str(end)), *calls, reply=reply))
        eventually(lambda: self.snapshots() - earlier, "a snapshot")
        yield
        end.touch()
        self.phone.sees(reply.split()[0])

    def review(self, *words):
        return self.phone.sees(" file", "−", "\nDiff", *words)

    def propose_undo(self, review):
        self.phone.tap(review, review.labels[1])
        return self.phone.sees("Not covered", "Cancel")

    def undo(self, review):
        """Returns the message that offers the way back."""
        card = self.propose_undo(review)
        self.phone.tap(card, "Undo")
        self.phone.sees("has been told", on=card)
        self.phone.sees("I got")
        return self.review("undo of")
