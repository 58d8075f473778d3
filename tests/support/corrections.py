"""Lasting corrections, model-written before the patterns that find them, and split at random."""

FITTED = """\
I hate it when you add fallbacks that hide errors. just let it crash
Do not add Co-Authored-By lines to my commits, now or in the future
whenever you change the schema, regenerate the client
you keep forgetting to update the changelog
can you remember to sign off commits with -s? the DCO check needs it
It's our policy that secrets never go in the compose file
For future reference, the e2e suite only runs on linux
British spelling in all user facing text please, always
Quit wrapping everything in try/except
Avoid unwrap in library code, that's a hard rule for us
money is always integer cents here, never floats
no emojis in commit messages. ever.
write that down somewhere so you don't make the same mistake tomorrow
we always squash merge so don't bother tidying the history
always run make lint before you commit
going forward put new endpoints under /v2
Just so you know, we don't write docstrings on private functions
you're not supposed to run migrations against prod, only CI does that
looks good, thanks. one thing for next time: PR titles start with the ticket number
actually we don't use redux anymore, everything is zustand now
ugh, you did it again. Don't skip failing tests to make CI green
Please save this as a lesson: retries without an idempotency key double charge people
add this to your memory: the deploy script must be run from the repo root
wrong, we use vitest. jest was removed last year
Don't use print for logging, we have structlog for that
Rule: every SQL query goes through the repository layer
Don't do that again. Ask before deleting files
We don't mock the database in this repo. Use the test container.
we avoid inheritance, prefer composition
no, we never use npm here, it's pnpm
make sure you always pass a context as the first argument
in future ask me before adding a dependency
every time you add a flag it has to go in the docs too
the team doesn't allow lodash, use the native methods
keep in mind that we still support python 3.9
When you write tests, use table-driven style. That's the standard here
Under no circumstances should you push without asking me
make a note that the integration tests need docker running
From now on write commit messages in the imperative
You should never commit directly to main, make a branch
""".splitlines()

HELD_OUT = """\
Never force push to main.
remember that staging shares its database with prod
FYI we use tabs in this project, not spaces
I prefer small commits, one logical change each
never ever hardcode urls
In this repo, config comes from env vars only
memorize this: port 5433 is the test db, 5432 is my real one
Fix the failing test, and in the future don't change assertions to match the output
that's not how we do it here. errors get wrapped with %w
Remember: the public API is frozen until 2.0
from here on, keep your answers short
You must not modify anything under third_party/
use ruff, not black. that goes for the whole repo
our style guide says early returns over nested ifs, please stick to it
that's the wrong logger. in this project everything logs through internal/logging
please don't ever edit a migration that has been merged
i don't want to see default exports in this codebase
no more inline styles, tailwind classes only
pls remember i'm on windows so no bash scripts
why did you use moment again? we moved to date-fns ages ago
Before every commit run cargo fmt
new code should always have type hints
dont forget that all timestamps are UTC in this service
stop using git add -A, it picks up my scratch files
again with the any types. we use unknown in this codebase
next time run the tests before telling me it's done
how many times do I have to say it, use uv not pip
nope. tests live next to the source file, always
by default use the staging profile unless I say otherwise
like I said before, no barrel files
Take note: feature flags are read once at startup
stop adding comments that just repeat the code
I've asked you several times not to amend pushed commits
as a rule, handlers shouldn't talk to the db directly
I told you already, don't touch the generated files
any time you touch the proto files run buf generate
All new components must be function components with hooks
our convention is snake_case for json keys
this is the third time you've reformatted files I didn't ask you to touch
Note for later: the vendor folder is synced from upstream, edits there get lost
""".splitlines()
