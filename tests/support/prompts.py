"""Small stores, and prompts that concern one of their lessons or none. All are model-labelled."""

STORES = {
    "shop": {
        "webhooks": "Webhooks arrive twice; handlers must be idempotent.",
        "admin": "Anonymous admin fallback\nA fallback user once got admin rights. Missing or "
        "invalid users must fail closed.",
        "money": "Store money as integer cents\nFloats lost a cent on refunds. Round only when "
        "an amount is displayed.",
        "migrations": "Never run a migration that locks the orders table\nCreate indexes "
        "concurrently, and backfill new columns in batches.",
        "timezones": "Timestamps are UTC in the database\nConvert to the customer's timezone in "
        "the view. The nightly report was off by a day around daylight saving.",
    },
    "platform": {
        "cache": "Redis cache keys must include the tenant id\nOne tenant was served another's "
        "dashboard because the key held only the page name.",
        "pnpm": "Use pnpm, not npm, to install frontend dependencies.",
        "uploads": "Stream uploads to S3\nReading a whole video into memory killed the worker. "
        "Use multipart upload for anything over 100 MB.",
        "flags": "Feature flags default to off\nWhen LaunchDarkly is unreachable, `is_enabled` "
        "returns False. Do not put billing behind a flag.",
        "kafka": "Kafka consumers commit offsets after processing\nAuto-commit lost messages "
        "during a rebalance. We found this when a deploy restarted every pod at once, and the "
        "audit log had gaps. Keep processing under the poll interval, or the broker will evict "
        "the consumer from its group.",
    },
    "mobile": {
        "tokens": "Keep refresh tokens in the keychain, never in AsyncStorage",
        "images": "Resize images before showing them in a list\nFull-size photos made scrolling "
        "stutter on older Android phones.",
        "push": "Push notifications need permission first\nAsk after onboarding. Asking at "
        "launch halved the opt-in rate.",
        "offline": "Offline edits are queued and replayed in order\nThe sync engine resolves "
        "conflicts by server revision, not by the device clock.",
        "strings": "Do not concatenate translated strings\nWord order differs between "
        "languages. Use placeholders and plural rules.",
    },
}

CONCERNING = [
    ("webhooks", "add a webhook for refunds"),
    ("webhooks", "why is this webhook processed twice?"),
    (
        "webhooks",
        "Hi! I'd like you to add retry logic to the payout webhook handler, since Stripe "
        "sometimes times out and our finance people keep complaining. Please write tests too.",
    ),
    (
        "webhooks",
        "We got a ticket from a merchant this morning saying that they were charged two times. I "
        "suspect the provider delivered the same webhook again. Can you dig into how we process "
        "webhooks and make it safe?",
    ),
    ("admin", "refactor current_user so that it returns a guest for anonymous visitors"),
    (
        "admin",
        "Could you take a look at the session middleware? When the cookie is missing we should "
        "probably fall back to some default user so the admin pages stop crashing on staging.",
    ),
    ("money", "calculate the refund amount with a discount"),
    (
        "money",
        "I want to add percentage coupons at checkout. The discount should be computed from the "
        "cart total, and we need to think about how to round the amount so that nobody loses "
        "money. Have a look and propose a design.",
    ),
    ("migrations", "write a migration"),
    (
        "migrations",
        "Product wants to filter by carrier, so please add a carrier column to the orders table, "
        "with an index, and populate it from the shipping API for everything since January.",
    ),
    ("timezones", "show delivery times in the customer's timezone"),
    (
        "timezones",
        "Someone in Sydney says that their invoice has yesterday's date on it. I guess it's a "
        "timezone thing, or maybe how we save the timestamps. Could you investigate and fix it?",
    ),
    ("cache", "cache the search results in Redis"),
    (
        "cache",
        "The analytics page takes about eight seconds to load for our largest accounts. Let's put "
        "a Redis cache in front of the aggregation query, with a five minute expiry, and measure.",
    ),
    ("pnpm", "install lodash with npm"),
    (
        "pnpm",
        "We need a date picker on the settings screen. Find a well maintained library, add it to "
        "the frontend dependencies and wire it into the form component.",
    ),
    ("uploads", "let people upload avatars"),
    (
        "uploads",
        "Customers have asked to attach screen recordings to their comments. Build an endpoint "
        "that accepts the upload and saves it to S3, and show a progress bar in the browser.",
    ),
    ("flags", "put the new editor behind a feature flag"),
    ("flags", "who calls is_enabled?"),
    ("kafka", "write a Kafka consumer for signup events"),
    (
        "kafka",
        "Our lag alarm fired again overnight. I think the enrichment consumer is too slow, so try "
        "handling the Kafka messages in a thread pool and see whether throughput improves.",
    ),
    ("tokens", "persist the login token between launches"),
    (
        "tokens",
        "Users get signed out every time they close the app, which is really annoying. Save the "
        "refresh token somewhere and use it on startup to restore the session.",
    ),
    ("images", "the photo gallery stutters when scrolling"),
    ("push", "send a push notification when an order ships"),
    (
        "offline",
        "If I edit a note on the train without any signal and then get back online, my changes "
        "sometimes vanish. Figure out what the sync code does with offline edits.",
    ),
    ("strings", "translate the settings screen into German and Japanese"),
    ("strings", "build the '3 items left' label from translated strings"),
]

SMALL_TALK = [
    *("continue", "Continue.", "yes", "ok", "no", "go ahead", "thanks!", "Thank you, that works"),
    *("hello", "hi there, how are you today?", "good morning", "looks good to me", "try again"),
    *("please keep going", "what do you think?", "sounds great, do it", "undo that", "y", "2"),
    *("run the tests", "fix it", "why?", "can you explain that in more detail?", "继续", "👍", ""),
    *("what's the weather like in Paris?", "tell me a joke", "that didn't work", "next step"),
    *("commit and push", "stop", "never mind", "is it done?", "summarize what you changed"),
]

UNRELATED = [
    "rename the logo file and update the favicon",
    "write a haiku about autumn",
    "bump the version to 2.4 and update the changelog",
    "fix the typo in the README",
    "add a dark mode toggle to the navigation bar",
    "make the table header sticky on the pricing page",
    "sort the imports in order and remove unused variables",
    "explain how a red-black tree stays balanced",
    "add a --verbose option to the command line",
    "convert this class component to hooks",
    "set up a GitHub Actions workflow that runs the linter",
    "create a user guide for the CSV exporter",
    "what is the time complexity of this loop?",
    "upgrade Python to 3.13 in the Dockerfile",
    "the footer overlaps the content on small screens",
    "Could you help me plan a birthday dinner for eight people? Two of them are vegetarian, one "
    "can't eat gluten, and I'd like to keep the whole thing under a hundred euros.",
    "I'm preparing a conference talk on compiler optimisations. Draft an outline with a section "
    "on loop unrolling, one on inlining, and a closing slide that lists further reading.",
    "The landing page feels dated. Please try a lighter palette, increase the line height, swap "
    "the hero illustration for the new one, and make sure the buttons have visible focus rings.",
    "Our documentation site has a lot of dead links since the restructure. Write a script that "
    "crawls every page, collects the broken ones and prints them grouped by section.",
    "I keep getting a segmentation fault in the ray tracer when the scene has more than a "
    "thousand triangles. It might be the bounding volume recursion. Take a look with a debugger.",
    "Let's tidy up the logging module: use one formatter everywhere, drop the coloured output "
    "when there is no terminal, and give each logger the name of its package.",
]
