"""What the learners of machine output share: paths, errors, failed tests and limits."""
