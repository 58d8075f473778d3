"""What each feature adds to a commit's score. tests/benchmarks/history_fitting.py fits these."""

# Feature: its weight with a diff, and without one.
WEIGHTS: dict[str, tuple[float, float]] = {
    # The task's words in the commit's message, its subject, its paths and its added names.
    "words": (1.09, 2.00),
    "title": (1.29, 1.95),
    "path_words": (0.33, 0.22),
    "task_names": (0.52, 3.02),
    # The files that it shares with the change, and how lately it changed one.
    "shared_files": (0.62, 2.37),
    "rarest_file": (1.11, 1.31),
    "recent_in_file": (0.95, 1.41),
    # It added lines that the diff removes: last in that file, at any time in it, or in any file.
    "removed_last": (1.50, 0.00),
    "removed_here": (0.00, 0.00),
    "removed_anywhere": (0.23, 0.00),
    # It added the lines beside the diff's.
    "context_last": (0.50, 0.00),
    "context_here": (0.01, 0.00),
    "context_anywhere": (0.34, 0.00),
    # It removed lines that the diff adds.
    "restored_last": (1.00, 0.00),
    "restored_here": (0.03, 0.00),
    "restored_anywhere": (0.00, 0.00),
    # It added lines that the diff adds again.
    "copied_last": (0.00, 0.00),
    "copied_here": (0.00, 0.00),
    "copied_anywhere": (1.02, 0.00),
    # It changed the same function.
    "function": (1.52, 0.00),
    "recent_in_function": (0.01, 0.00),
    # The diff's identifiers: it added them, did so in that file, first did, removed or named them.
    "names": (2.97, 0.00),
    "names_here": (0.34, 0.00),
    "first_to_name": (1.05, 0.00),
    "old_names": (2.61, 0.00),
    "names_in_message": (2.31, 0.00),
    # The commit itself.
    "fix": (0.38, 0.30),
    "revert": (0.00, 0.00),
    "age": (-2.42, -2.62),
    "lines": (-0.44, 2.65),
    "files": (-0.80, -2.34),
    "words_in_long_message": (0.82, 1.94),
    "names_in_large_commit": (-1.01, 0.00),
}
