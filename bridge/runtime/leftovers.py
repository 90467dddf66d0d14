"""Removes what a chat has left on a machine, once its owner is unpaired."""

import shutil

from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore


def remove(store: MachineStore, home: Home) -> None:
    """The files and prompts from the phone, the gates that it decided, and all that it was told."""
    shutil.rmtree(home.uploads, ignore_errors=True)
    shutil.rmtree(home.snapshots, ignore_errors=True)
    with store.transaction():
        store.run("DELETE FROM reviews")
        store.run("DELETE FROM gates WHERE state NOT IN ('open', 'claimed')")
        store.run("DELETE FROM journal")
        blanks = (
            "'$.turn.prompt', '', '$.agent.task', '', '$.agent.has_unread', json('false'), "
            "'$.unread', NULL, '$.unread_review', NULL"
        )
        store.run(f"UPDATE agents SET agent = json_replace(agent, {blanks})")
    store.drop_unused_files()
    store.wipe_free_space()
