"""What each place in the chat is for: the agent that its text goes to, and the project that it follows."""

from typing import Literal

from bot.chat.input.leases import Lease
from bot.telegram.places import Place
from bridge.api.values import Agent, Ref
from bridge.runtime.database import Database

Per = Literal["agent", "project"]


class Bindings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def lease(self, place: Place) -> Lease | None:
        stored = self._database.one("SELECT lease FROM leases WHERE chat = ? AND topic = ?", *place)
        return Lease.model_validate_json(stored) if stored else None

    def set_lease(self, place: Place, lease: Lease | None) -> None:
        if lease:
            self._database.run("REPLACE INTO leases VALUES (?, ?, ?)", *place, lease.model_dump_json())
        else:
            self._database.run("DELETE FROM leases WHERE chat = ? AND topic = ?", *place)

    def places_of(self, agent: Ref) -> list[Place]:
        """Where it is bound, the last used first."""
        query = "SELECT chat, topic FROM leases WHERE json_extract(lease, '$.agent') = ?"
        rows = self._database.run(f"{query} ORDER BY json_extract(lease, '$.used_at') DESC", str(agent))
        return [Place(*row) for row in rows]

    def take_leases(self) -> list[Lease]:
        """Those outside the topics that the owner made."""
        rows = self._database.run("DELETE FROM leases WHERE topic NOT LIKE 'thread:%' RETURNING lease")
        return [Lease.model_validate_json(text) for (text,) in rows.fetchall()]

    def favourite(self, place: Place) -> Agent | None:
        """The agent that this place is for, or was last bound to. It may have ended."""
        stored = self._database.one("SELECT agent FROM favourites WHERE chat = ? AND topic = ?", *place)
        return Agent.model_validate_json(stored) if stored else None

    def set_favourite(self, place: Place, agent: Agent) -> None:
        self._database.run("REPLACE INTO favourites VALUES (?, ?, ?)", *place, agent.model_dump_json())

    def followed(self, place: Place) -> tuple[str, str | None]:
        """The project's name and folder."""
        query = "SELECT project, folder FROM followed WHERE chat = ? AND topic = ?"
        return self._database.run(query, *place).fetchone() or ("", None)

    def follow(self, place: Place, project: str, folder: str | None) -> None:
        self._database.run("DELETE FROM followed WHERE project = ? AND folder IS ?", project, folder)
        self._database.run("REPLACE INTO followed VALUES (?, ?, ?, ?)", *place, project, folder)

    def unfollow(self, place: Place) -> None:
        self._database.run("DELETE FROM followed WHERE chat = ? AND topic = ?", *place)

    def follower_of_project(self, project: str) -> Place | None:
        row = self._database.run("SELECT chat, topic FROM followed WHERE project = ?", project).fetchone()
        return Place(*row) if row else None

    def follower_of_folder(self, folder: str) -> Place | None:
        """Of the innermost project that holds it."""
        query = (
            "SELECT chat, topic FROM followed WHERE instr(?, folder || '/') = 1 ORDER BY length(folder) DESC"
        )
        row = self._database.run(query, f"{folder}/").fetchone()
        return Place(*row) if row else None

    def topics(self) -> tuple[int, Per] | None:
        """The chat in which topics are made, and for what."""
        row = self._database.run("SELECT chat, per FROM groups WHERE per NOTNULL").fetchone()
        return tuple(row) if row else None

    def set_topics(self, chat: int, per: Per | None) -> None:
        self._database.run("UPDATE groups SET per = NULL")
        self._database.run("REPLACE INTO groups VALUES (?, ?)", chat, per)
        self._database.run("DELETE FROM followed WHERE topic LIKE 'project:%'")

    def join(self, group: int) -> bool:
        """Returns whether it is new."""
        return bool(self._database.run("INSERT OR IGNORE INTO groups VALUES (?, NULL)", group).rowcount)
