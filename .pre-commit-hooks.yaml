- id: hardwon-conflicts
  name: hardwon conflicts
  description: Fail when lessons duplicate or contradict each other.
  entry: hardwon conflicts --check
  language: python
  files: ^\.(hardwon|codedecay)/
  pass_filenames: false
- id: hardwon-check
  name: hardwon check
  description: Fail when the staged change breaks a guard that blocks, and show those that warn.
  entry: hardwon check --staged
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit]
