# The policy for wheelgate's own wheel. It is not named wheelgate.yml, so that commands run in a
# checkout get the defaults.

# Only the names that `import wheelgate` offers are public. Every submodule is internal.
public:
  exclude: ["wheelgate.*"]
  include:
    - wheelgate.Finding
    - wheelgate.Report
    - wheelgate.WheelgateError
    - wheelgate.__version__
    - wheelgate.check

# Those names load through `__getattr__`, so losing one is only a warning.
fail-on: warning
