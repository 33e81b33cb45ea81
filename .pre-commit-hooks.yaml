- id: wheelgate
  name: wheelgate
  description: Build the wheel, and fail on what breaks the users of the last nightly or release
  language: python
  # `build:` and `git:` need the extra.
  additional_dependencies: [".[probe]"]
  entry: wheelgate check build:.
  args: [--base, "git:origin/main"]
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
