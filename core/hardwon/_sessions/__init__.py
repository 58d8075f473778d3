"""Context for an agent's conversation: sessions, pinned files and team notes."""
