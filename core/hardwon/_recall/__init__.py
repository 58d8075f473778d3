"""From a query to hits: candidates, gate, rank, silence, why, budget."""
