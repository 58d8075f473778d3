"""An agent loop with a memory. Run it inside any repository: python agent_loop.py "your task".

`scripted_model` stands in for a model's API, so the example needs no key.
"""

import sys

import hardwon


def run(task, model, root="."):
    with hardwon.open(root) as memory:
        session, tools = memory.session(), memory.tools()
        system = session.prefix  # The same bytes on every turn, so the prompt cache holds.
        messages = [{"role": "user", "content": f"{session.tail(task)}\n{task}".strip()}]
        while True:
            reply = model(system, messages, tools.schemas)
            messages.append(reply)
            if "tool" not in reply:
                return messages
            result = tools.call(reply["tool"], reply["arguments"])
            messages.append({"role": "tool", "content": result.text, "error": result.is_error})


def scripted_model(system, messages, tools):
    """Asks about a file, saves a lesson, and stops."""
    lesson = {"text": "Payouts are sent in cents, never in dollars.", "files": ["src/webhooks/*"]}
    turns = [
        {"tool": "recall", "arguments": {"files": ["src/webhooks/payout.py"]}},
        {"tool": "remember", "arguments": lesson},
        {"content": "Done."},
    ]
    return {"role": "assistant", **turns[len(messages) // 2]}


if __name__ == "__main__":
    for message in run(" ".join(sys.argv[1:]) or "Retry failed payouts", scripted_model):
        print(f"{message['role']}: {message.get('content') or 'calls ' + message['tool']}")
