"""An agent's working memory: sessions, pins, notes, failure cards and tools."""
