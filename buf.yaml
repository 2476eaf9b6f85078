version: v2
modules:
  - path: .
    includes: [schemas, internal/base/state, pipeline/internal/checkpoint]
breaking:
  use: [FILE]
  # The state in Redis need only decode as before. scripts/compat checks that with other rules.
  ignore: [internal, pipeline]
