# hardwon's settings. Every key is optional.
#
# areas:                        # beside api, ui, database, auth, config, test, source and docs
#   billing: ["services/billing/*"]
# plugins: []                   # third-party learners and renderers to load
# memoryProviders:
#   providers: [local, history] # history adds commits to every recall
