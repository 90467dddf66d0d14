"""A long reply is searched for secrets beside the loop, before the step that stores it."""

import asyncio
import json
import threading

import pytest

from bridge import secrets
from bridge.agents.desk import Desk
from bridge.agents.kinds.claude import Claude
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state.entries import Said
from bridge.agents.state.observations import CallEnded, Narrated, Polled, Presence, Replied, Submitted
from bridge.agents.state.session import Record, Session
from bridge.agents.store import AgentStore
from bridge.api.values import Agent
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore

WORDS = "word here\n" * 20_000


@pytest.mark.parametrize("exits_meanwhile", [False, True])
def test_it_is_told_once_whole_and_masked(tmp_path, monkeypatch, exits_meanwhile):
    store = MachineStore(Home.inside(tmp_path))
    sessions = Sessions(store, AgentStore(store), None, Desk(lambda: True))
    agent = Agent(id="a", name="shop", title="Claude", pane="", folder="/", since=1)
    record = Record(agent=agent, kind="claude", folder="/", pid=1, started="")
    running = Running(Session(record, Claude.traits), Claude(), None, [], {})
    earlier = Narrated((Said("Set API_TOKEN=kX92mQ7vLp41zRt8"),))
    for observation in (Submitted("go", "phone"), earlier, CallEnded("call")):
        sessions.observe(running, observation)
    replied, find, searched_on_the_loop = Replied(f"{WORDS}So kX92mQ7vLp41zRt8 is it."), secrets.find, []

    def watched(text):
        if threading.current_thread() is threading.main_thread():
            searched_on_the_loop.append(len(text))
        return find(text)

    async def hear():
        if exits_meanwhile:
            asyncio.get_running_loop().call_soon(sessions.observe, running, Polled(Presence.GONE))
        await sessions.look_ahead(running, replied)
        sessions.observe(running, replied)

    monkeypatch.setattr(secrets, "find", watched)
    secrets._findings.cache_clear()
    asyncio.run(hear())
    query = "SELECT json_extract(event, '$.earlier', '$.reply') FROM journal WHERE instr(event, 'is it.')"
    assert [json.loads(row) for (row,) in store.run(query)] == [
        ["Set API_TOKEN=[masked]", f"{WORDS}So [masked] is it."]
    ]
    assert exits_meanwhile or max(searched_on_the_loop, default=0) < 1000
