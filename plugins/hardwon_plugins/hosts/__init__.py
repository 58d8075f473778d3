"""The agents that people use: their hooks, MCP, and their settings files."""
