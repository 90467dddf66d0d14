"""The phone-like page. Its address holds a secret, so other users and web pages cannot reach it."""

import secrets
import zlib
from importlib.resources import files

import libtmux

from bot.demo.botapi import Json
from bot.demo.phone import Phone
from bot.demo.web import Response, Server, as_json
from bridge.api import screen
from renderers.images import colours, fonts

HTML = "text/html; charset=utf-8"


def _css(style: screen.Style) -> Json:
    paint = colours.paint(style)
    return {
        "color": f"rgb{paint.ink}",
        "background": f"rgb{paint.paper}",
        "fontWeight": 700 if style.bold else 400,
    }


class Page:
    def __init__(self, phone: Phone, pane: libtmux.Pane) -> None:
        self._phone = phone
        self._pane = pane
        self._secret = secrets.token_urlsafe(16)
        self.server = Server(self._respond)
        self.url = f"{self.server.url}/{self._secret}/"
        self._tickets: dict[str, str] = {}

    def one_time_url(self) -> str:
        """For a browser's command line, which other users can read."""
        path = f"/{secrets.token_urlsafe(16)}"
        self._tickets[path] = f'<meta http-equiv="refresh" content="0; url={self.url}">'
        return self.server.url + path

    def _terminal(self) -> list[list[Json]]:
        dump = "\n".join(self._pane.cmd("capture-pane", "-pe").stdout)
        return [[{"text": text, **_css(style)} for text, style in row] for row in screen.parse(dump)]

    def _respond(self, path: str, given: Json) -> Response:
        if redirect := self._tickets.pop(path, ""):
            return Response(redirect.encode(), HTML)
        secret, _, name = path[1:].partition("/")
        phone, api = self._phone, self._phone.api
        bubble = api.bubbles.get(int(given["id"])) if given.get("id", "").isdecimal() else None
        match name if secrets.compare_digest(secret.encode(), self._secret.encode()) else None:
            case "":
                return Response(files("bot.demo").joinpath("page.html").read_bytes(), HTML)
            case "emoji":
                return Response(fonts.noto_files()[0].read_bytes(), "font/ttf")
            case "chat":
                with api.changed:
                    api.changed.wait_for(lambda: str(api.version) != given.get("seen"), 20)
                    bubbles = [
                        {**vars(bubble), "file": zlib.crc32(bubble.file)}
                        for bubble in (*phone.bubbles, *api.draft_on_show())
                    ]
                    return as_json({"version": api.version, "bubbles": bubbles, "commands": api.commands})
            case "terminal":
                return as_json(self._terminal())
            case "file" if bubble:
                return Response(
                    bubble.file, "image/png" if bubble.kind == "photo" else "application/octet-stream"
                )
            case "write" if given.get("text"):
                return as_json(phone.write(given["text"], bubble).id)
            case "tap" if bubble:
                return as_json(phone.answer(phone.press(bubble, given.get("data", ""))))
        return as_json("Not found", 404)
