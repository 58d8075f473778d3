"""The report on a pull request, and publishing it from GitHub Actions."""
