"""The chat's one view of every machine, this one included: what runs, what waits, and how far it has read.

The board, the lists and the cards all read this, so they cannot disagree.
"""

from typing import NamedTuple

from bridge.api.values import Agent, Gate, Ref
from bridge.runtime.database import Database
from renderers.text.cards import Draft


class Card(NamedTuple):
    gate: Gate
    draft: Draft

    def takes_an_answer(self) -> bool:
        """In the owner's own words."""
        questions = self.gate.ask.questions
        return bool(questions) and questions[len(self.draft.answers)].free

    def takes_text(self) -> bool:
        return self.takes_an_answer() or any(choice.takes_reason for choice in self.gate.ask.choices)


class View:
    def __init__(self, database: Database) -> None:
        self._database = database

    def marks(self) -> dict[str, str]:
        """For each far host, what must stay the same for the view of it to hold."""
        return dict(self._database.run("SELECT host, mark FROM machines WHERE host != ''"))

    def add_machine(self, host: str, mark: str) -> None:
        self._database.run("INSERT INTO machines (host, mark) VALUES (?, ?)", host, mark)

    def remove_machine(self, host: str) -> None:
        self._database.run("DELETE FROM machines WHERE host = ?", host)

    def bookmark(self, host: str) -> int:
        """The number of the last of its events that the view takes in."""
        return int(self._database.one("SELECT number FROM machines WHERE host = ?", host) or 0)

    def set_bookmark(self, host: str, number: int) -> None:
        self._database.run("UPDATE machines SET number = ? WHERE host = ?", number, host)

    def out_of_reach(self) -> dict[str, str]:
        """Each with the words that say since when."""
        return dict(self._database.run("SELECT host, lost FROM machines WHERE lost != '' ORDER BY host"))

    def set_out_of_reach(self, lost: dict[str, str]) -> None:
        with self._database.transaction():
            for host in self.marks():
                self._database.run("UPDATE machines SET lost = ? WHERE host = ?", lost.get(host, ""), host)

    def agents(self) -> list[Agent]:
        rows = self._database.run("SELECT agent FROM agents ORDER BY rowid")
        return sorted((Agent.model_validate_json(text) for (text,) in rows), key=lambda agent: agent.host)

    def agent(self, ref: Ref | None) -> Agent | None:
        text = self._database.one("SELECT agent FROM agents WHERE id = ?", str(ref))
        return Agent.model_validate_json(text) if text else None

    def put_agent(self, agent: Agent) -> None:
        upsert = "INSERT INTO agents VALUES (?, ?) ON CONFLICT DO UPDATE SET agent = excluded.agent"
        self._database.run(upsert, str(agent.ref), agent.model_dump_json())

    def remove_agent(self, ref: Ref) -> None:
        self._database.run("DELETE FROM agents WHERE id = ?", str(ref))

    def cards(self) -> list[Card]:
        return self._cards("true")

    def gates(self) -> list[Gate]:
        return [card.gate for card in self.cards()]

    def card(self, gate: Ref) -> Card | None:
        return next(iter(self._cards("id = ?", str(gate))), None)

    def _cards(self, condition: str, *values: object) -> list[Card]:
        rows = self._database.run(f"SELECT gate, draft FROM cards WHERE {condition} ORDER BY rowid", *values)
        return [
            Card(Gate.model_validate_json(gate), Draft.model_validate_json(draft)) for gate, draft in rows
        ]

    def put_card(self, card: Card, remind_at: float | None) -> None:
        row = str(card.gate.ref), card.gate.model_dump_json(), card.draft.model_dump_json(), remind_at
        change = "gate = excluded.gate, draft = excluded.draft"
        self._database.run(f"INSERT INTO cards VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET {change}", *row)

    def remove_card(self, gate: Ref) -> None:
        self._database.run("DELETE FROM cards WHERE id = ?", str(gate))

    def has_due_reminders(self, now: float) -> bool:
        return bool(self._database.one("SELECT 1 FROM cards WHERE remind_at < ?", now))

    def take_due_reminders(self, now: float) -> list[Gate]:
        due = [card.gate for card in self._cards("remind_at < ?", now)]
        self._database.run("UPDATE cards SET remind_at = NULL WHERE remind_at < ?", now)
        return due

    def count(self, host: str) -> int:
        """Of its agents or of its open gates, whichever it has more of."""
        counts = (
            self._database.one(f"SELECT count(*) FROM {table} WHERE id GLOB ?", str(Ref(host, "*")))
            for table in ("agents", "cards")
        )
        return int(max(counts))
