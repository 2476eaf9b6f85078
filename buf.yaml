version: v2
modules:
  - path: .
    includes: [schemas, internal/state]
breaking:
  use: [FILE]
