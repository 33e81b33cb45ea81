baseline: {pkg: old}
fail-on: warning
if-no-baseline: pass
labels: false
rules: {size-grew: off, dependency-changed: warning}
dependencies: {pin: exact, ignore: ["types-*"], ignore-extras: [dev]}
public: {include: [pkg._api], exclude: ["pkg.internal.*"]}
migrations: {paths: ["pkg/steps/*.py"], ignore: ["pkg/samples/**"]}
files: {ignore: ["pkg/static/**"]}
imports: {names: {acme-sdk: [acme]}, ignore: [plugin]}
size: {percent: 10, megabytes: 2}
platforms: {complete: true}
watch:
  - constant: pkg.API_VERSION
  - paths: ["pkg/proto/**"]
    bump: pkg.API_VERSION
waivers:
  - rule: extra-*
    subject: "g*"
    reason: Folded into the base install.
    project: pkg
    expires: 2999-01-31
  - rule: dependency-unpinned
    subject: loose
    fingerprint: "f6964a6f8441dcfe"
    reason: It follows semantic versioning.
  - rule: module-removed
    subject: pkg.old
    reason: Deprecated for a year.
    expires: 2020-01-31
