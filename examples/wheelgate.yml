# A policy that uses most settings. Save it as .github/wheelgate.yml. Every key is optional.
# In globs, only *, ** and ? are special.

# What to compare with: a project on the index, a requirement, a URL or a GitHub release.
baseline: mypkg-nightly

# Projects that use this one. Their wheels are read, to see whether the candidate breaks their code.
# dependents: [mypkg-plugin, other-tool==2.1.0]

# The least severity that fails the check: error, warning or never.
fail-on: error

# Whether the label wheelgate:allow:RULE on a pull request waives that rule.
labels: true

# Each rule can be error, warning, notice or off. `wheelgate rules` lists them.
rules:
  signature-changed: error
  size-grew: off

dependencies:
  # What a new or changed requirement needs: upper-bound, exact, or lower-bound for libraries that do not cap.
  pin: upper-bound
  ignore: ["types-*"]

# Names with a leading underscore, tests and vendored code are private already.
public:
  exclude: ["mypkg.internal.*"]

# Alembic, Django and SQL migrations are recognised without help. Name any others here.
migrations:
  paths: ["mypkg/upgrade_steps/*.py"]

files:
  ignore: ["mypkg/dashboard/out/**"]

watch:
  # Warn when this constant changes.
  - constant: mypkg.server.API_VERSION
  # Fail when these files change and that constant does not.
  - paths: ["mypkg/protocol/**"]
    bump: mypkg.agent.PROTOCOL_VERSION

# Intended changes. A failing comment holds a waiver to paste, and `wheelgate waive` writes them for you.
waivers:
  - rule: migration-added
    subject: mypkg/migrations/009_*.py
    reason: Additive, and the previous server ignores the new columns.
    expires: 2027-01-31 # Optional; the last day on which it counts.
