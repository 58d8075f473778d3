"""hardwon inside coding agents: the hook, the MCP server, and the settings that call them."""

# Sent at the start of a session, and as part of the MCP server's instructions.
WHEN_TO_RECORD = (
    "When the user corrects you, or a fix was not obvious, save the lesson with hardwon's "
    "`remember` tool: the rule, its reason and its files.\n"
    "When an approach fails in a way that others would repeat, use its `record_failure` tool."
)
