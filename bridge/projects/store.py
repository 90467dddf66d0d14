"""What is stored of projects: which are followed, how far each is read, and the gates that are set aside."""

from typing import NamedTuple

from bridge.api.projects import Happening
from bridge.runtime.database import Database


class Row(NamedTuple):
    name: str
    folder: str
    system: str
    code: str


class ProjectStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def rows(self) -> list[Row]:
        query = "SELECT name, folder, system, code FROM projects ORDER BY name"
        return [Row(*row) for row in self._database.run(query)]

    def add(self, row: Row, cursor: str) -> None:
        self._database.run("REPLACE INTO projects VALUES (?, ?, ?, ?, ?, NULL)", *row, cursor)

    def remove(self, name: str) -> bool:
        with self._database.transaction():
            self._database.run("DELETE FROM happenings WHERE project = ?", name)
            self.bring_back(name)
            return bool(self._database.run("DELETE FROM projects WHERE name = ?", name).rowcount)

    def set_code(self, name: str, code: str) -> None:
        self._database.run("UPDATE projects SET code = ? WHERE name = ?", code, name)

    def cursor(self, name: str) -> str | None:
        cursor: str | None = self._database.one("SELECT cursor FROM projects WHERE name = ?", name)
        return cursor

    def set_cursor(self, name: str, cursor: str) -> None:
        self._database.run("UPDATE projects SET cursor = ? WHERE name = ?", cursor, name)

    def reading(self, name: str) -> str | None:
        reading: str | None = self._database.one("SELECT reading FROM projects WHERE name = ?", name)
        return reading

    def set_reading(self, name: str, reading: str) -> None:
        self._database.run("UPDATE projects SET reading = ? WHERE name = ?", reading, name)

    def happenings(self, name: str) -> tuple[Happening, ...]:
        rows = self._database.run("SELECT at, text FROM happenings WHERE project = ? ORDER BY rowid", name)
        return tuple(Happening(at=at, text=text) for at, text in rows)

    def add_happening(self, name: str, at: float, text: str) -> None:
        self._database.run("INSERT INTO happenings VALUES (?, ?, ?)", name, at, text)

    def keep_happenings(self, name: str, most: int) -> None:
        newest = "SELECT rowid FROM happenings WHERE project = ?1 ORDER BY rowid DESC LIMIT ?2"
        self._database.run(
            f"DELETE FROM happenings WHERE project = ?1 AND rowid NOT IN ({newest})", name, most
        )

    def set_aside(self, name: str, subject: str, fingerprint: str, for_good: bool) -> None:
        self._database.run("REPLACE INTO set_aside VALUES (?, ?, ?, ?)", name, subject, fingerprint, for_good)

    def is_set_aside(self, subject: str, fingerprint: str) -> bool:
        query = "SELECT 1 FROM set_aside WHERE subject = ? AND fingerprint = ?"
        return bool(self._database.one(query, subject, fingerprint))

    def held(self, name: str) -> set[tuple[str, str]]:
        """The subject and fingerprint of each that may come back."""
        query = "SELECT subject, fingerprint FROM set_aside WHERE project = ? AND NOT for_good"
        return set(self._database.run(query, name))

    def bring_back(self, name: str, subject: str | None = None, fingerprint: str | None = None) -> None:
        chosen = "subject = coalesce(?, subject) AND fingerprint = coalesce(?, fingerprint)"
        query = f"DELETE FROM set_aside WHERE project = ? AND {chosen} AND NOT for_good"
        self._database.run(query, name, subject, fingerprint)
