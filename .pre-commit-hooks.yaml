- id: hardwon-conflicts
  name: hardwon conflicts
  description: Fail when lessons duplicate or contradict each other.
  entry: hardwon conflicts --check
  language: python
  files: ^\.(hardwon|codedecay)/
  pass_filenames: false
