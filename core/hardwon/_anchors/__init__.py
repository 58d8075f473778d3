"""Whether the code that a lesson is about is still there, as it was.

A recall uses only `checker`, `cache`, `history` and `findings` while files stay as they are. After
a change, `judge` gives the verdict: `compare` tests a file against a `fingerprint`, and `trace`
looks for code that left. Files are read by `syntax` where there is a grammar, and else by `plain`.
"""
