"""The checks that every agent passes, by whatever channel, as far as it has the feature."""

from bot.demo.sandbox import eventually


class Checks:
    def __init__(self, world, model, head, desk=None):
        self.world, self.phone, self.model, self.head = world, world.phone, model, head
        self.machine = desk.world if desk else world
        self.folder = model.folder

    def rests(self):
        eventually(lambda: [one["state"] for one in self.machine.agents()] == ["idle"], "it to rest")

    def message(self):
        self.world.deliver("one\ntwo")
        self.phone.sees(f"{self.head}\nReceived 7 characters")

    def ask(self, command):
        self.world.deliver(f"do-shell {command}")
        return self.phone.sees(f"{self.head} wants to run", command, "Deny")

    def allow(self):
        assert self.phone.tap(self.ask("touch allowed"), "Allow") == ""
        self.phone.sees(f"{self.head}\n", "Done:")
        assert (self.folder / "allowed").exists()

    def deny(self, takes_a_reason):
        phone, card = self.phone, self.ask("touch denied")
        if takes_a_reason:
            phone.write("use make", reply_to=card)
            phone.tap(phone.sees("Deny with this reason", on=card), "Deny with this reason")
            phone.sees(f"{self.head}\n")
            assert "use make" in str(self.model.last_request)
        else:
            phone.tap(card, "Deny")
        phone.sees("Denied at", on=card)
        assert not (self.folder / "denied").exists()

    def always(self):
        card = self.ask("mkdir one")
        assert "I will see to it." in card.text
        self.phone.tap(card, "Always…")
        asked_again = self.phone.sees("Back", on=card)
        self.phone.tap(asked_again, next(label for label in asked_again.labels if label != "Back"))
        self.phone.sees("Allowed from now on", on=card)
        eventually((self.folder / "one").exists, "the command")
        self.rests()
        self.world.deliver("do-shell mkdir two")
        eventually((self.folder / "two").exists, "a command with no card")
        self.rests()

    def edit(self):
        self.world.deliver("do-edit")
        self.phone.tap(self.phone.sees("wants to edit", "app.py", "1 - PRICE = 10\n1 + PRICE = 12"), "Allow")
        eventually(lambda: "12" in (self.folder / "app.py").read_text(), "the edit")
        self.rests()

    def question(self, has_its_own_turn=False):
        model = self.model
        self.world.deliver("do-ask")
        self.phone.tap(self.phone.sees("asks", "Which database?", "MySQL"), "SQLite")
        eventually(
            lambda: "Which database? SQLite" in model.prompts or '?"="SQLite' in str(model.last_request), "it"
        )
        self.phone.sees(f"{self.head}\n", "Received" if has_its_own_turn else "SQLite")

    def start_waiting(self, text="do-wait"):
        self.model.go_on.clear()
        self.world.deliver(text)
        eventually(lambda: self.model.prompts[-1] == text, "the turn")

    def stop(self):
        self.start_waiting()
        self.phone.write("/stop")
        self.phone.sees("Interrupted")
        self.rests()

    def steer(self):
        self.start_waiting("do-wait for more")
        self.world.deliver("and hurry")
        self.model.go_on.set()
        self.phone.sees(f"{self.head}\n", "Received 9 characters")

    def live_words(self):
        self.model.go_on.clear()
        self.model.waits_after_calls = 1
        self.world.deliver("do-many")
        eventually(
            lambda: [it for it in self.world.api.drafts if "I will see to it." in it.text], "its words"
        )
        self.model.waits_after_calls = None
        self.phone.write("/stop")
        self.phone.sees("Interrupted")
        self.rests()

    def failure(self):
        self.world.deliver("do-fail")
        failed = self.phone.sees(f"{self.head} failed", "bad_key")
        self.model.mended = True
        self.phone.tap(failed, "Retry")
        self.phone.sees(f"{self.head}\nReceived")

    def usage(self, *words):
        self.phone.write("/usage")
        self.phone.sees(self.head, "% of its context", *words)

    def answer_at_the_desk(self, answer):
        card = self.ask("touch desk")
        answer()
        assert self.phone.sees("Answered at the desk", on=card).labels == []
        self.phone.sees(f"{self.head}\n", "Done:")

    def nothing_odd(self, decisions):
        decided = [one for one in self.world.audit() if one["decision"][:4] in ("Allo", "Deni")]
        assert [entry["state"] for entry in decided] == ["done"] * decisions
        assert not any("⚠" in text or "unknown" in text for text in self.world.bot_texts())
