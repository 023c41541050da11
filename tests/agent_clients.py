"""The real coding agents, each talking to a scripted model on loopback and to nothing else."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from servers import program


@dataclass
class Call:
    """A step of a script in which the model uses a tool. Any other step is the text of its answer."""

    tool: str
    arguments: dict | str
    namespace: str = ""


@dataclass
class Run:
    stdout: str
    stderr: str
    heard: list[str]  # All the text of the request that each step answered.

    def news(self, step):
        """What the model was sent in reply to a step."""
        earlier = set(self.heard[step].splitlines())
        return "\n".join(line for line in self.heard[step + 1].splitlines() if line not in earlier)


def _texts(value):
    if isinstance(value, dict | list):
        return "\n".join(map(_texts, value.values() if isinstance(value, dict) else value))
    return str(value)


@contextmanager
def _scripted_model(client, steps, heard):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "count" in self.path:
                self.reply("application/json", '{"input_tokens": 1, "totalTokens": 1}')
                return
            step = "Off script."
            if client.is_turn(request):
                step = steps[len(heard)] if len(heard) < len(steps) else step
                heard.append(_texts(request))
            self.reply(
                "text/event-stream",
                "".join(
                    (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n"
                    for each in client.events(step, f"step_{len(heard)}")
                ),
            )

        def reply(self, kind, text):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Client:
    name: str
    package: str

    def __init__(self, home):
        self.home, self.program = home, program(self.name, f"npm's {self.package}")
        self._node = os.path.dirname(program("node", "nodejs"))
        home.mkdir(parents=True, exist_ok=True)

    def is_turn(self, request):
        """Clients also ask for titles and the like, and offer no tools then."""
        return bool(request.get("tools"))

    def run(self, folder, prompt, steps, *options):
        """The environment is built from nothing: it has no key of the user's, and no `wikigraph`."""
        heard = []
        with _scripted_model(self, steps, heard) as url:
            arguments, variables = self.prepare(url, prompt)
            ours = {
                name: os.environ[name] for name in ("PYTHONPATH", "WIKIGRAPH_CACHE_DIR") if name in os.environ
            }
            basics = {
                "HOME": str(self.home),
                "PATH": os.pathsep.join([os.defpath, self._node]),
                "LANG": "C.UTF-8",
            }
            done = subprocess.run(
                [self.program, *arguments, *map(str, options)],
                cwd=folder,
                env=basics | ours | variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=300,
            )
        assert done.returncode == 0, done.stdout + done.stderr
        return Run(done.stdout, done.stderr, heard)

    def _write(self, name, text):
        (self.home / name).parent.mkdir(exist_ok=True)
        (self.home / name).write_text(text, encoding="utf-8")


class Claude(Client):
    name, package = "claude", "@anthropic-ai/claude-code"

    def prepare(self, url, prompt):
        self._write(".claude/settings.json", json.dumps({"enabledMcpjsonServers": ["wikigraph"]}))
        return ["-p", prompt, "--permission-mode", "acceptEdits"], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "MCP_TIMEOUT": "120000",
        }

    def events(self, step, identifier):
        if isinstance(step, Call):
            block = {"type": "tool_use", "id": identifier, "name": step.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": identifier, "type": "message", "role": "assistant", "model": "scripted"}
        reason = "tool_use" if isinstance(step, Call) else "end_turn"
        return [
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class Codex(Client):
    name, package = "codex", "@openai/codex"
    sandbox = "danger-full-access"

    def prepare(self, url, prompt):
        self._write(
            ".codex/config.toml",
            f"""
            model_provider = "scripted"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            otel.metrics_exporter = "none"
            [features]
            apps = false
            plugins = false
            remote_plugin = false
            daemon_auto_start = false
            daemon_updates = false
            api_key_model_discovery = false
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "DUMMY_KEY"
            """,
        )
        # These stand for the user's answers when Codex asks whether to trust the project and its hooks.
        trust = ["--trust", "--dangerously-bypass-hook-trust"]
        # Its sandbox needs user namespaces, which a container may lack. Every command is from our script.
        return ["exec", *trust, "--sandbox", self.sandbox, prompt], {"DUMMY_KEY": "dummy"}

    def is_turn(self, request):
        return True

    def events(self, step, identifier):
        if not isinstance(step, Call):
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": step}],
            }
        elif isinstance(step.arguments, str):
            item = {"type": "custom_tool_call", "name": step.tool, "input": step.arguments}
        else:
            item = {"type": "function_call", "name": step.tool, "arguments": json.dumps(step.arguments)}
            item |= {"namespace": step.namespace} if step.namespace else {}
        return [
            {"type": "response.created", "response": {"id": identifier}},
            {"type": "response.output_item.done", "item": item | {"call_id": identifier}},
            {"type": "response.completed", "response": {"id": identifier}},
        ]


class Gemini(Client):
    name, package = "gemini", "@google/gemini-cli"

    def prepare(self, url, prompt):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self._write(".gemini/settings.json", json.dumps(settings))
        return ["-p", prompt, "--model", "gemini-2.5-pro", "--approval-mode", "yolo"], {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def events(self, step, identifier):
        is_call = isinstance(step, Call)
        part = {"functionCall": {"name": step.tool, "args": step.arguments}} if is_call else {"text": step}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]
