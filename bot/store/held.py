"""Text that could not be typed yet."""

from typing import Annotated, NamedTuple

from pydantic import BeforeValidator

from bot.telegram.places import Place
from bridge.api.values import Ref, Value
from bridge.runtime.database import Database


class Text(NamedTuple):
    request: str  # every attempt uses this id, so the machine types it at most once
    message: int
    text: str
    files: tuple[str, ...] = ()


class Held(Value):
    id: str
    texts: tuple[Text, ...]
    # Fixed when the text was written. None when there was no binding.
    agent: Annotated[Ref | None, BeforeValidator(lambda stored: stored or None)]
    why: str
    at: float
    released: bool = False  # it goes when the agent can take it
    steer_at: float | None = 0  # from then on it may join a running turn. None: it waits for the end
    is_correction: bool = False
    draft: str = ""  # that stands in the agent's input box
    draft_mark: str = ""
    clear: str = ""  # the mark of a draft that the owner has given up
    spoken: bool = False  # the owner has not seen these words yet, so they are shown whole


class HeldTexts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def at(self, place: Place) -> list[Held]:
        rows = self._database.run("SELECT held FROM held WHERE chat = ? AND topic = ? ORDER BY rowid", *place)
        return [Held.model_validate_json(text) for (text,) in rows]

    def places(self) -> list[Place]:
        return [Place(*row) for row in self._database.run("SELECT DISTINCT chat, topic FROM held")]

    def get(self, held_id: str) -> Held | None:
        text = self._database.one("SELECT held FROM held WHERE id = ?", held_id)
        return Held.model_validate_json(text) if text else None

    def any_since(self, moment: float) -> bool:
        return bool(self._database.one("SELECT 1 FROM held WHERE json_extract(held, '$.at') > ?", moment))

    def put(self, place: Place, held: Held) -> None:
        change = "chat = excluded.chat, topic = excluded.topic, held = excluded.held"
        upsert = f"INSERT INTO held VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET {change}"
        self._database.run(upsert, held.id, *place, held.model_dump_json())

    def remove(self, held_id: str) -> None:
        self._database.run("DELETE FROM held WHERE id = ?", held_id)
