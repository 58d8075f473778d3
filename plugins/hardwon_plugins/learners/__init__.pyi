from hardwon_plugins.learners.learning import import_records as import_records, learn as learn
