"""The built-in learners. None uses a model."""
