"""The recall path: candidates, gate, score, present."""
