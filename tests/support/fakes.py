"""Stand-ins for the memory services, on loopback ports of their own."""

import contextlib
import json
import re
import socket
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import jsonschema

KEY = "-".join(["test", "k3y", "0123456789"])
TIME = "2026-12-01T10:00:00.000Z"


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    json: object


class Loopback:
    """A server that answers with `answer`, or misbehaves as `fault(request)` names."""

    def __init__(self):
        self.requests, self.connections, self.errors = [], 0, []
        self.fault = lambda request: None
        self.redirect = ""
        self.retry_after = None
        self._stopped = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_error):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.errors

    def answer(self, request):
        return 404, {"detail": "Not Found"}

    def writes(self):
        reads = re.compile(r"search|/list/|^/v3/memories/$")
        return [r for r in self.requests if r.method != "GET" and not reads.search(r.path)]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.fake.connections += 1
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, *_arguments):
        pass

    def do_GET(self):
        fake, url = self.server.fake, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        request = Request(self.command, url.path, query, headers, json.loads(body or "null"))
        fake.requests.append(request)
        if fault := fake.fault(request):
            self._misbehave(fault, request)
            return
        try:
            status, reply = fake.answer(request)
        except Exception as error:
            fake.errors.append(error)
            raise
        self._send(status, json.dumps(reply).encode())

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _send(self, status, body, length=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(length or len(body)))
        self.send_header("Location", self.server.fake.redirect)
        if status in (429, 503) and self.server.fake.retry_after is not None:
            self.send_header("Retry-After", self.server.fake.retry_after)
        self.end_headers()
        self.wfile.write(body)

    def _misbehave(self, fault, request):
        fake = self.server.fake
        self.close_connection = True
        if isinstance(fault, int):  # Some services quote the request, key and all.
            self._send(fault, json.dumps({"detail": request.headers}).encode())
        elif isinstance(fault, bytes):
            self._send(200, fault)
        elif fault == "hang":
            fake._stopped.wait()
        elif fault == "lost reply":
            fake.answer(request)
        elif fault in ("trickle", "huge"):
            self._send(200, b"[", length=10**10)
            while not fake._stopped.wait(0.02 if fault == "trickle" else 0):
                self.wfile.write(b" " if fault == "trickle" else b"0," * 2**19)


@contextlib.contextmanager
def refusing():
    """The address of a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def _best(query, texts):
    """The keys of the texts that share a word with the query, best first."""
    words = set(re.findall(r"\w+", query.lower()))
    shared = {key: len(words & set(re.findall(r"\w+", t.lower()))) for key, t in texts.items()}
    return sorted((key for key in shared if shared[key]), key=lambda key: -shared[key])


class Mem0Server(Loopback):
    """The self-hosted server. test_mem0_exchanges.py holds it to the recorded exchanges."""

    def __init__(self):
        super().__init__()
        self.rows = {}

    def entry(self, **settings):
        return {"provider": "mem0", "endpoint": self.url, "projectId": "shop", **settings}

    def put(self, text, scope="shop", **fields):
        id = str(uuid.uuid4())
        times = {"created_at": TIME, "updated_at": TIME, "hash": "0", "role": "user"}
        self.rows[id] = {"id": id, "memory": text, "user_id": scope, "metadata": None}
        self.rows[id] |= times | fields
        return id

    def texts(self):
        return sorted(row["memory"] for row in self.rows.values())

    def answer(self, request):
        id = request.path.removeprefix("/memories/")
        if request.path not in ("/memories", "/search") and id in ("", request.path):
            return 404, {"detail": "Not Found"}
        if request.headers.get("x-api-key") != KEY:
            return 401, {"detail": "Invalid API key."}
        if request.path == "/search":
            return self._search(request.json)
        if request.path != "/memories":
            return self._by_id(request.method, id, request.json)
        if request.method == "POST":
            return self._add(request.json)
        if (most := int(request.query.get("top_k", 20))) > 1000:
            return 422, {"detail": []}
        return 200, {"results": self._matching(request.query)[:most]}

    def _matching(self, filters):
        wanted = {k: filters[k] for k in ("user_id", "run_id") if filters.get(k, "*") not in "*"}
        return [row for row in self.rows.values() if wanted.items() <= row.items()]

    def _search(self, body):
        if not (body["query"].strip() and body.get("filters")):
            return 400, {"detail": "Invalid query"}
        texts = {row["id"]: row["memory"] for row in self._matching(body["filters"])}
        best = _best(body["query"], texts)
        if body.get("threshold") == 0:
            best = list(dict.fromkeys([*best, *texts]))
        best = best[: body.get("top_k", 20)]
        return 200, {"results": [self.rows[id] | {"score": 0.5} for id in best]}

    def _add(self, body):
        ids = {key: body[key] for key in ("user_id", "run_id") if key in body}
        if not ids or any(re.search(r"\s", id) for id in ids.values()):
            return 400, {"detail": "Invalid user_id"}
        text = body["messages"][0]["content"]
        if body.get("infer") is not False or "\0" in text:
            return 502, {"detail": "Upstream provider error.", "code": "unknown", "request_id": ""}
        id = self.put(text, ids.pop("user_id"), metadata=body.get("metadata"), **ids)
        return 200, {"results": [{"id": id, "memory": text, "event": "ADD"}]}

    def _by_id(self, method, id, body):
        if not re.fullmatch(r"[0-9a-f-]{36}", id):
            return 502, {"detail": "Upstream provider error.", "code": "unknown", "request_id": ""}
        if id not in self.rows:
            return 404, {"detail": f"Memory with id {id} not found"}
        if method == "DELETE":
            del self.rows[id]
        else:
            row = self.rows[id]
            row |= {"memory": body["text"], "metadata": (row["metadata"] or {}) | body["metadata"]}
        return 200, {"message": "Done"}


class Mem0Hosted(Mem0Server):
    """The hosted platform, as its documentation describes it."""

    def entry(self, **settings):
        return super().entry(mode="hosted", **settings)

    def answer(self, request):
        if request.headers.get("authorization") != f"Token {KEY}":
            return 401, {"detail": "bad key"}
        if request.path == "/v1/ping/":
            return 200, {
                "org_id": "org",
                "project_id": "project",
                "user_email": "a@example.invalid",
            }
        if request.path == "/v3/memories/add/":
            assert len(json.dumps(request.json["metadata"])) <= 2000
            return self._add(request.json)
        if request.path == "/v3/memories/search/":
            return self._search(request.json)
        if request.path == "/v3/memories/":
            page, size = int(request.query["page"]), int(request.query["page_size"])
            assert size <= 200
            rows = self._matching(request.json["filters"])
            if request.json.get("include_merged") is not True:
                rows = [row for row in rows if not row.get("merged")]
            shown = [{k: v for k, v in row.items() if k != "run_id"} for row in rows]
            more = f"?page={page + 1}" if page * size < len(rows) else None
            results = shown[(page - 1) * size : page * size]
            return 200, {"count": len(rows), "next": more, "previous": None, "results": results}
        id = re.fullmatch(r"/v1/memories/(.+)/", request.path)[1]
        return self._by_id(request.method, id, request.json)


class Supermemory(Loopback):
    """API v5. A request or a reply that the SDK's OpenAPI file does not allow fails the test.

    As documented, a second POST appends, writes wait until `settle`, and hits are chunks.
    """

    def __init__(self, openapi):
        super().__init__()
        self.documents, self.queueing = {}, False
        self._spec = openapi

    def entry(self, **settings):
        return {"provider": "supermemory", "endpoint": self.url, "collection": "shop", **settings}

    def put(self, text, scope="shop", metadata=None, id=None):
        document = self.documents.setdefault((scope, id or uuid.uuid4().hex), {"content": ""})
        document.setdefault("id", f"doc_{time.monotonic_ns()}")
        document["status"] = "queued" if self.queueing else "done"
        document |= {"content": document["content"] + text, "metadata": metadata or {}}
        return document["id"]

    def texts(self):
        return sorted(document["content"] for document in self.documents.values())

    def settle(self):
        for document in self.documents.values():
            document["status"] = "done"

    def answer(self, request):
        operation, places = self._operation(request)
        for parameter in operation.get("parameters", ()):
            value = {**places, **request.query}.get(parameter["name"])
            if value is not None:
                number = parameter["in"] == "query" and value.isdigit()
                self._validate(int(value) if number else value, parameter["schema"])
        if request.json is not None:
            self._validate(request.json, _schema(operation["requestBody"]))
        if request.headers.get("authorization") == f"Bearer {KEY}":
            status, reply = self._reply(request, places["namespace"], places.get("id"))
        else:
            status, reply = 401, {"error": "bad key"}
        self._validate(reply, _schema(operation["responses"][str(status)]))
        return status, reply

    def _operation(self, request):
        for path in sorted(self._spec["paths"], key=lambda path: path.count("{")):
            found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path), request.path)
            if found and (operation := self._spec["paths"][path].get(request.method.lower())):
                return operation, found.groupdict()
        raise AssertionError(f"the API has no {request.method} {request.path}")

    def _validate(self, value, schema):
        whole = {**schema, "components": self._spec["components"]}
        jsonschema.Draft202012Validator(whole).validate(value)

    def _reply(self, request, scope, id):
        body = request.json
        if request.path.endswith("/search"):
            return 200, {"results": self._chunks(scope, body), "searchTime": 1}
        if "/list/" in request.path:
            return 200, self._page(scope, int(request.query["page"]), int(request.query["limit"]))
        if request.method == "DELETE":
            gone = [id for id in body["ids"] if not self.documents.pop((scope, id), None)]
            errors = [{"id": id, "error": "no such document"} for id in gone]
            return 200, {"count": len(body["ids"]) - len(gone), "errors": errors}
        if id and (scope, id) not in self.documents:
            return 404, {"error": "no such document"}
        if request.method == "GET":
            return 200, _document(self.documents[scope, id])
        assert body["taskType"] == "superrag", "a model would rewrite it"
        assert not body["content"].startswith("http"), "the service would fetch it"
        if id:
            self.documents[scope, id]["content"] = ""
        made = self.put(body["content"], scope, body["metadata"], id or body["id"])
        return 200, {"id": made, "status": "queued"}

    def _within(self, scope):
        return [each for (space, _), each in self.documents.items() if space == scope]

    def _page(self, scope, page, size):
        held = self._within(scope)
        documents = [_document(d) | {"url": None} for d in held[(page - 1) * size : page * size]]
        pages = {"currentPage": page, "totalItems": len(held), "totalPages": -(-len(held) // size)}
        return {"documents": documents, "chunks": [], "memories": [], "pagination": pages}

    def _chunks(self, scope, body):
        done = {d["id"]: d for d in self._within(scope) if d["status"] == "done"}
        texts = {
            (id, start): document["content"][start : start + 200]
            for id, document in done.items()
            for start in range(0, len(document["content"]), 200)
        }
        return [
            {
                "id": f"{id}_{start}",
                "chunk": texts[id, start],
                "metadata": done[id]["metadata"],
                "similarity": 0.5,
                "isLatest": True,
                "isInference": False,
                "system": {"updatedAt": TIME},
                "included": {"document": _document(done[id], whole=False)},
            }
            for id, start in _best(body["query"], texts)[: body["limit"]]
        ]


def _schema(part):
    return part["content"]["application/json"]["schema"]


def _document(held, whole=True):
    document = {"id": held["id"], "title": None, "type": "text", "summary": None}
    document |= {"metadata": held["metadata"], "system": {"createdAt": TIME, "updatedAt": TIME}}
    if whole:
        document["system"] |= {"status": held["status"], "dreamingStatus": "done"}
        document["content"] = held["content"] if held["status"] == "done" else None
    return document
