"""What the learners of prose share: a document's outline, its sentences, dates and scope."""
