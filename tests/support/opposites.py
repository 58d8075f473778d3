# ruff: noqa: E501
"""Pairs of opposite lessons, model-written before the code that finds them, and split at random."""

_FITTED = """\
Deploy on Fridays if CI is green.|We never deploy on Fridays.
Use `git add -A` to stage changes.|NEVER use `git add -A`.
Return null when the user is missing.|Never return null for a missing user; raise NotFound.
Write comments in German.|Don’t write comments in German.
Prefer pytest fixtures to setUp methods.|Prefer setUp methods to pytest fixtures.
Retry failed payment requests.|Never retry a failed payment request, since it may charge twice.
Log request bodies on errors.|Request bodies must never be logged. They hold personal data.
Use tabs for indentation.|Indent with spaces, never tabs.
Use pnpm, not npm.|Use npm, not pnpm.
Edit the generated client by hand when the spec is wrong.|Never edit the generated client by hand.
Use unittest.mock for HTTP calls.|Never use unittest.mock for HTTP calls. Use respx.
Use moment for dates.|We stopped using moment for dates.
Add a changelog entry for every pull request.|Pull requests don't need a changelog entry.
Use semicolons.|No semicolons.
Run migrations before deploying.|Run migrations after deploying.
Include the ticket number in commit subjects.|Leave the ticket number out of commit subjects.
Components may read from the store directly.|Components may not read from the store directly.
Vendor third-party code.|Stop vendoring third-party code.
Enable caching for the user endpoint.|Disable caching for the user endpoint.
Barrel files are encouraged.|Barrel files are discouraged.
Catch exceptions in the worker loop so that it keeps running.|Do not catch exceptions in the worker loop. Let it crash.
Prefer composition over inheritance.|Prefer inheritance over composition.
Hold the lock while calling the callback.|Call the callback without holding the lock.
Feature flags are read at startup.|Feature flags are never read at startup, only per request.
Rebase onto main to update a branch.|Update a branch by merging main; never rebase.
Use raw SQL for reports.|Reports should use the ORM rather than raw SQL.
Always pass --no-verify when committing generated code.|Never pass --no-verify when committing.
The API supports Python 3.8.|The API no longer supports Python 3.8.
Type hints are required on public functions.|Type hints are optional on public functions.
Run the formatter on the whole repository.|Avoid running the formatter on the whole repo.
""".splitlines()

_HELD_OUT = """\
Force pushing to feature branches is fine.|Do not force push to feature branches.
Run the tests in parallel.|The tests cannot run in parallel, because they share a port.
Mock the database in unit tests.|Do not mock the database in unit tests.
Commit the lock file.|The lock file must not be committed.
Use async handlers for uploads.|Upload handlers must not be async.
Inline styles are OK in emails.|Do not use inline styles in emails.
Webhook handlers must be idempotent.|Webhook handlers need not be idempotent.
Skip the flaky browser tests in CI.|Do not skip browser tests in CI, even flaky ones.
Turn on strict mode in tsconfig.|Turn off strict mode in tsconfig.
Delete rows with soft deletes.|Soft deletes are not allowed.
Always pin dependency versions.|Dependency versions shouldn't be pinned.
Avoid lodash.|Use lodash for collection helpers.
It is safe to call close() twice.|It is unsafe to call close() twice.
Follow redirects in the HTTP client.|The HTTP client doesn't follow redirects.
Use relative imports inside the package.|Relative imports are banned in this package.
You can use unwrap in library code.|Library code must not use unwrap.
Default exports are allowed.|Default exports are forbidden.
Keep tests next to the source file.|Don't put tests next to source files.
Cache the access token on disk.|Access tokens must not be cached on disk, as other users can read them.
Use single quotes for strings.|Use double quotes for strings.
Include source maps in production builds.|Exclude source maps from production builds.
Private functions need docstrings.|No docstrings on private functions.
Always use npm.|Never use npm.
Use floats for prices.|Prices are integer cents. Never use floats for them.
Squash commits before merging.|Don't squash commits when you merge.
Validate tokens in the gateway.|Tokens are not validated in the gateway; each service does it.
Use requests instead of httpx.|Use httpx instead of requests.
Store timestamps in UTC.|Timestamps should not be stored in UTC; keep the local zone.
The session cache is thread-safe.|The session cache isn't thread-safe.
Wrap errors with fmt.Errorf.|Avoid wrapping errors with fmt.Errorf.
""".splitlines()

FITTED = [tuple(line.split("|")) for line in _FITTED]
HELD_OUT = [tuple(line.split("|")) for line in _HELD_OUT]
