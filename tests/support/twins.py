"""A small project in which one mistake stands in several places."""


def loader(name, check=False, user="user"):
    cure = f"    if {user} is None:\n        raise NotFound(key)\n" if check else ""
    return (
        f"def {name}(session, key):\n"
        "    table = session.open_table('accounts')\n"
        f"    {user} = table.find_account(key, locked=True)\n"
        f"{cure}"
        f"    {user}.last_seen = session.clock()\n"
        f"    return {user}.profile\n"
    )


def start(repo, others=None):
    """Commit the mistake in `app/web.py`, its twin in `app/cli.py`, and any other files."""
    files = {"app/web.py": loader("web_profile"), "app/cli.py": loader("cli_profile")}
    for path, text in (files | (others or {})).items():
        repo.write(path, text)
    repo.commit("Start")


def fix(repo):
    repo.write("app/web.py", loader("web_profile", check=True))


def found(repo, *arguments):
    return [(each["path"], each["symbol"]) for each in repo.json("twins", *arguments)["twins"]]
