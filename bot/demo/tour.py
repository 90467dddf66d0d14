"""Plays the three uses through the chat, and checks each effect where it lands."""

from pathlib import Path

from bot.demo import project
from bot.demo.botapi import Bubble
from bot.demo.sandbox import Sandbox
from bridge.api.errors import Problem


class Tour:
    def __init__(self, sandbox: Sandbox, folder: Path, run: str) -> None:
        self._sandbox = sandbox
        self._phone = sandbox.phone
        self._folder = folder
        self._run = run

    def play(self) -> None:
        print("\n1. Approve a project's gate")
        self._tap(self._read(project.QUESTION), "Approve", "Approved at", "The run is active")
        state = project.read(self._sandbox, self._folder, "run", "show", self._run)["state"]
        self._check(state == "active", f"dw says that the run is {state}")

        print("\n2. Type to an agent")
        self._write("/bind shop")
        self._read("Bound to")
        sent = self._write("build it")
        self._phone.until(lambda: sent.reaction, "the receipt")
        self._tap(self._read("wants to run"), "Allow", "Allowed at")
        self._read("The build is done")
        self._check((self._folder / "build/ok").exists(), "the agent's command made build/ok")

        print("\n3. Answer its question")
        self._write("pick a database")
        self._tap(self._read("Which database"), "SQLite", "Answered at")
        self._read("will use")
        chosen = (self._folder / "database.txt").read_text()
        self._check(chosen == "SQLite", f"the agent wrote {chosen} to database.txt")
        print("\nThe tour passed. To try it yourself, run `gonogo demo` in a terminal.")

    def _write(self, text: str) -> Bubble:
        print(f"  you  {text}")
        return self._phone.write(text)

    def _read(self, words: str) -> Bubble:
        bubble = self._phone.sees(words)
        rows = [
            *bubble.text.split("\n"),
            *(" ".join(f"[{button['text']}]" for button in row) for row in bubble.buttons),
        ]
        print("  bot  " + "\n       ".join(rows))
        return bubble

    def _tap(self, card: Bubble, label: str, *outcome: str) -> None:
        print(f"  you  tap [{label}]")
        self._phone.tap(card, label)
        text = self._phone.sees(*outcome, on=card).text
        print("  bot  " + text[text.index(outcome[0]) :].replace("\n", "\n       "))

    def _check(self, holds: bool, fact: str) -> None:
        if not holds:
            raise Problem(f"The tour failed at this check: {fact}.")
        print(f"  ok   {fact}")
