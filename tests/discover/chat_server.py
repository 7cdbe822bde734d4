"""A stand-in for an OpenAI-compatible server, on a free local port."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes


class ChatServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.status = 200
        self.reply_headers = {}
        self.hangs = False
        self.first_bodies = []
        self.closing = threading.Event()
        self.say("You value rest [1].")

    def say(self, content, finish_reason="stop", **more):
        choice = {"message": {"role": "assistant", "content": content, **more}, "finish_reason": finish_reason}
        self.body = json.dumps({"model": "stand-in", "choices": [choice]}).encode()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append(Request(self.path, dict(self.headers), body))
        if server.hangs:
            server.closing.wait()
            return
        reply = server.first_bodies.pop(0) if server.first_bodies else server.body
        self.send_response(server.status)
        for name, value in {"Content-Length": len(reply), **server.reply_headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_PATCH = do_POST

    def log_message(self, *_):
        pass
