"""An OpenAI-compatible server on loopback that misbehaves on demand."""

import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ctxlab

FAULTS = {
    429: "Slow down",
    500: "Oops",
    401: "Incorrect API key provided: hunter2",
    400: "This model's maximum context length is 4096 tokens",
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        fault = self.server.fault(len(self.server.requests), request)
        if fault == "timeout":
            time.sleep(0.6)
        prompt = request["messages"][-1]["content"]
        asked = re.search(r"What is the code for (.*)\?", prompt)
        found = asked and re.search(rf"for {asked[1]} is (\d+)", prompt)
        said = "" if fault == "empty" else found[1] if found else "I do not know."
        read = 4096 if fault == "cut" else ctxlab.count(request["messages"])
        choice = {
            "message": {"role": "assistant", "content": said},
            "finish_reason": "length" if fault == "length" else "stop",
        }
        body = {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": 4}}
        with suppress(OSError):
            self.send_response(fault if fault in FAULTS else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"error": {"message": FAULTS[fault]}} if fault in FAULTS else body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def mock_server(fault=lambda number, request: None):
    """It finds every code. `fault` is asked what should go wrong with each request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault, server.requests, server.url = fault, [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
