"""HTTP on loopback, for the local Bot API and the demo's page."""

import json
import re
import sys
import threading
from collections.abc import Callable
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

from bot.demo.botapi import ApiError, BotApi, Json


class Response(NamedTuple):
    body: bytes
    content_type: str = "application/json"
    status: int = 200


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value).encode(), status=status)


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, respond: Callable[[str, Json], Response]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a client may leave during a long poll
            super().handle_error(request, client_address)

    def close(self) -> None:
        self.shutdown()
        self.server_close()


def _as_in_a_form(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_POST(self) -> None:
        path, _, query = self.path.partition("?")
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            raise ConnectionResetError  # the client died midway
        given: Json = dict(parse_qsl(query))
        if self.headers.get_content_maintype() == "multipart":
            # Split here, as the email parser takes seconds over a large file.
            for part in body.split(f"--{self.headers.get_param('boundary')}".encode())[1:-1]:
                head, _, content = part[2:-2].partition(b"\r\n\r\n")
                about = message_from_bytes(head, policy=policy.HTTP)
                name, file = about.get_param("name", header="content-disposition"), about.get_filename()
                given[str(name)] = (file, content) if file else content.decode()
        elif self.headers.get_content_type() == "application/json":
            given.update({name: _as_in_a_form(value) for name, value in json.loads(body or "{}").items()})
        else:
            given.update(parse_qsl(body.decode()))
        response = self.server.respond(unquote(path), given)
        self.send_response(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve_api(api: BotApi) -> Server:
    def respond(path: str, given: Json) -> Response:
        if (name := path.removeprefix(f"/file/bot{api.token}/")) in api.files and not api.self_hosted:
            return Response(api.files[name], "application/octet-stream")
        route = re.fullmatch(r"/bot([^/]+)/(\w+)", path)
        try:
            if route is None:
                raise ApiError(404, "Not Found")
            return as_json({"ok": True, "result": api.call(route[1], route[2], given)})
        except ApiError as error:
            return as_json(error.body, error.code)

    return Server(respond)
