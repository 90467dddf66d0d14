"""Removes what a chat has left on a machine, once its owner is unpaired."""

import shutil

from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore


def remove(store: MachineStore, home: Home) -> None:
    """The files from the phone, the prompts typed from it, and the gates that it decided."""
    shutil.rmtree(home.uploads, ignore_errors=True)
    with store.transaction():
        store.run("DELETE FROM gates WHERE state NOT IN ('open', 'claimed')")
        store.run(
            "UPDATE agents SET agent = json_set(agent, '$.turn.prompt', '') "
            "WHERE json_extract(agent, '$.turn.prompt') NOTNULL"
        )
    store.wipe_free_space()
