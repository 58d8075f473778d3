"""Checking whether the code that a lesson is about has moved, changed or gone.

While files stay unchanged, a recall needs only `checker`, `cache`, `removals` and `findings`.
After a change, `check_anchor` uses `compare` to test a file against a `fingerprint`, and `tracking`
to find code that moved. Files are read by `syntax` if there is a grammar, else by `plain_text`.
"""
