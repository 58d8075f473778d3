"""`learn` and `import`, and the built-in learners. None uses a model."""

from hardwon.kernel import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
