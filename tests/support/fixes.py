"""A repository with one well-explained fix, for the tests of leads."""

REASON = "A retry sent nothing, because the file was still at its end."
BUGGY = "def upload(file, client):\n    body = file.readall()\n    return client.send(body)\n"
FIXED = BUGGY.replace("file.readall()", "rewind_and_read(file)")
DRAFT = {
    "title": "Rewind a file before each upload",
    "text": "Read uploads with rewind_and_read, or a retry sends an empty body.",
    "quote": REASON,
    "files": ["src/upload.py"],
}


def commit_fix(repo):
    """Commit a bug and its fix, and return the id of the fix's lead."""
    repo.write("src/upload.py", BUGGY)
    repo.commit("Add uploads")
    repo.write("src/upload.py", FIXED)
    wrapped = REASON.replace(" was ", "\nwas ")
    return repo.commit(f"Fix empty uploads\n\n{wrapped}")[:12]
