version: "2"

run:
  timeout: 15m

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        - G104 # errcheck covers unchecked errors.
        - G115 # Ids and offsets cross between signed and unsigned on purpose.
        - G304 # The commands open the files that their user names.
        - G404 # Jitter and sampling need no cryptographic randomness.
        - G703 # As G304.
    misspell:
      ignore-rules: [momento, producto] # Spanish, in the phrases that the reader knows.
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    rules:
      - path: _test\.go
        text: G204 # Tests run the program that they have built.
      - path: _test\.go
        text: G705 # A test's server answers only that test.
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
