"""The phone-like page. Its address holds a secret, so other users and web pages cannot reach it."""

import secrets
import zlib
from contextlib import suppress
from importlib.resources import files

from libtmux.exc import LibTmuxException

from bot.demo.botapi import Bubble, Json
from bot.demo.detection import detected
from bot.demo.sandbox import Sandbox
from bot.demo.web import Response, Server, as_json
from bridge.api import screen
from bridge.runtime.python import GONOGO
from renderers.images import colours, fonts

HTML = "text/html; charset=utf-8"
_FILES = {
    "": ("page.html", HTML),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
}
_AT_THE_DESK = {"unlock": ("unlock",), "gate": ("gate", "Ship it?", "--", "echo", "Shipped.")}


def _css(style: screen.Style) -> Json:
    paint = colours.paint(style)
    return {
        "color": f"rgb{paint.ink}",
        "background": f"rgb{paint.paper}",
        "fontWeight": 700 if style.bold else 400,
    }


def _as_shown(bubble: Bubble) -> Json:
    entities = [*bubble.entities, *detected(bubble.text, bubble.entities)]
    return {**vars(bubble), "file": zlib.crc32(bubble.file), "entities": entities}


class Page:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._secret = secrets.token_urlsafe(16)
        self.server = Server(self._respond)
        self.url = f"{self.server.url}/{self._secret}/"
        self._tickets: dict[str, str] = {}

    def one_time_url(self) -> str:
        """For a browser's command line, which other users can read."""
        path = f"/{secrets.token_urlsafe(16)}"
        self._tickets[path] = f'<meta http-equiv="refresh" content="0; url={self.url}">'
        return self.server.url + path

    def _terminals(self, wanted: str) -> Json:
        """The names of all, and the rows of the one that is wanted, or else of the newest."""
        panes = {str(pane.pane_id): pane for pane in self._sandbox.panes()[1:]}  # the first keeps tmux alive
        shown = wanted if wanted in panes else max(panes, key=lambda name: int(name[1:]), default="")
        dump = "\n".join(panes[shown].cmd("capture-pane", "-pe").stdout) if shown else "No agent is running."
        return {
            "names": {name: pane.window_name for name, pane in panes.items()},
            "shown": shown,
            "rows": [[{"text": text, **_css(style)} for text, style in row] for row in screen.parse(dump)],
        }

    def _chat(self, seen: str) -> Json:
        phone, api = self._sandbox.phone, self._sandbox.api
        with api.changed:
            api.changed.wait_for(lambda: str(api.version) != seen, 20)
            return {
                "version": api.version,
                "bubbles": list(map(_as_shown, (*phone.bubbles, *api.draft_on_show()))),
                "commands": api.commands,
                "topics": {thread: title for thread, (_, title) in api.topics.items()},
            }

    def _respond(self, path: str, given: Json) -> Response:
        if redirect := self._tickets.pop(path, ""):
            return Response(redirect.encode(), HTML)
        secret, _, name = path[1:].partition("/")
        phone, api = self._sandbox.phone, self._sandbox.api
        bubble = api.bubbles.get(int(given["id"])) if given.get("id", "").isdecimal() else None
        match name if secrets.compare_digest(secret.encode(), self._secret.encode()) else None:
            case str() if name in _FILES:
                return Response(files("bot.demo").joinpath(_FILES[name][0]).read_bytes(), _FILES[name][1])
            case "emoji":
                return Response(fonts.noto_files()[0].read_bytes(), "font/ttf")
            case "chat":
                return as_json(self._chat(given.get("seen", "")))
            case "terminal":
                with suppress(LibTmuxException):  # the demo may be ending
                    return as_json(self._terminals(given.get("pane", "")))
            case "desk" if given.get("run") in _AT_THE_DESK:
                command = self._sandbox.start(
                    *GONOGO, *_AT_THE_DESK[given["run"]], cwd=self._sandbox.home / "shop"
                )
                return as_json("".join(command.communicate()).strip())
            case "file" if bubble:
                return Response(
                    bubble.file, "image/png" if bubble.kind == "photo" else "application/octet-stream"
                )
            case "write" if given.get("text"):
                thread = int(given["thread"]) if given.get("thread", "").isdecimal() else None
                there = phone.at(phone.chat, bubble.thread if bubble else thread)
                return as_json(there.write(given["text"], bubble).id)
            case "tap" if bubble:
                query = phone.press(bubble, given.get("data", ""))
                return as_json({"alert": phone.answer(query), "toast": api.toasts[query]})
        return as_json("Not found", 404)
