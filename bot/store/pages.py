"""The messages that show a project, a phase or a story, so that they can be corrected."""

import time

from bridge.api.values import Ref
from bridge.runtime.database import Database
from renderers.text.actions import ACTION, ShowItem, ShowPhase, ShowState

Page = ShowState | ShowPhase | ShowItem


class Pages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, key: str, page: Page) -> None:
        row = key, str(page.project), page.model_dump_json(), time.time()
        self._database.run("INSERT INTO pages VALUES (?, ?, ?, ?)", *row)

    def newest(self, project: Ref, most: int) -> dict[str, Page]:
        query = "SELECT key, action FROM pages WHERE project = ? ORDER BY rowid DESC LIMIT ?"
        found = {
            key: ACTION.validate_json(text) for key, text in self._database.run(query, str(project), most)
        }
        return {key: page for key, page in found.items() if isinstance(page, Page)}
