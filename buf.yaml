version: v2
modules:
  - path: .
    includes: [schemas, internal/base/state]
breaking:
  use: [FILE]
