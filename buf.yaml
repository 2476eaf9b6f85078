version: v2
modules:
  - path: schemas
  - path: internal/state
breaking:
  use: [FILE]
