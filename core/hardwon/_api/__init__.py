"""`Memory` and the agent's tools. This is the only layer that connects the others."""
