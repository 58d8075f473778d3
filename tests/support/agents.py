"""A stand-in for each host, which runs the hook as that host does."""

import json


class Agent:
    """Sends a host's payloads, and reads the replies that this host understands."""

    def __init__(self, repo, host):
        self.repo, self.host = repo, host

    def send(self, names, **fields):
        name = names.get(self.host, names[""])
        ids = {"session_id": "s", "cwd": str(self.repo.root)}
        if self.host == "cursor":
            ids = {"conversation_id": "s", "workspace_roots": [str(self.repo.root)]}
        stdin = json.dumps({"hook_event_name": name} | ids | fields)
        output = self.repo.run("hook", self.host, stdin=stdin).stdout
        return json.loads(output) if output else {}

    def start(self):
        self.send({"": "SessionStart", "cursor": "sessionStart"})

    def edit(self, path, old, new):
        if self.host == "codex":
            patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
            return {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        if self.host == "copilot":
            return {
                "tool_name": "Edit",
                "tool_input": {"path": path, "old_str": old, "new_str": new},
            }
        name = {"gemini": "replace", "cursor": "Write"}.get(self.host, "Edit")
        return {
            "tool_name": name,
            "tool_input": {"file_path": path, "old_string": old, "new_string": new},
        }

    def shell(self, command):
        name = {"gemini": "run_shell_command", "cursor": "Shell"}.get(self.host, "Bash")
        return {"tool_name": name, "tool_input": {"command": command}}

    def before(self, call):
        return self.send({"": "PreToolUse", "gemini": "BeforeTool", "cursor": "preToolUse"}, **call)

    def after(self, call, code=0):
        names = {"": "PostToolUse", "gemini": "AfterTool", "cursor": "postToolUse"}
        transcript = self.repo.root / ".git/transcript.jsonl"
        item = {"type": "item_completed", "item": {"id": "1", "exit_code": code}}
        transcript.write_text(json.dumps({"payload": item}), encoding="utf-8")
        results = {
            "claude": {"error": f"Exit code {code}\nno"} if code else {},
            "codex": {"tool_response": "", "tool_use_id": "1", "transcript_path": str(transcript)},
            "gemini": {"tool_response": {"llmContent": f"Output: no\nExit Code: {code}"}},
            "copilot": {"tool_result": {"text_result_for_llm": f"no\n<with exit code {code}>"}},
            "cursor": {"tool_output": json.dumps({"exitCode": code, "stdout": "no"})},
        }
        return self.send(names, **call, **results[self.host])

    def denial(self, call):
        reply = self.before(call)
        decision, reason = {
            "gemini": ("decision", "reason"),
            "cursor": ("permission", "agent_message"),
        }.get(self.host, ("permissionDecision", "permissionDecisionReason"))
        if self.host in ("claude", "codex"):
            reply = reply.get("hookSpecificOutput", {})
        assert reply.get(decision) in (None, "deny")
        return reply[reason] if decision in reply else ""

    def stop(self, **fields):
        return self.send({"": "Stop", "gemini": "AfterAgent", "cursor": "stop"}, **fields)

    def end_turn(self, **fields):
        reply = self.stop(**fields)
        if self.host == "cursor":
            return reply.get("followup_message", "")
        return reply["reason"] if reply.get("decision") == "block" else ""
