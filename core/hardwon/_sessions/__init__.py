"""What an agent is given during a conversation: sessions, pinned files and team notes."""
