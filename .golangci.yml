version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - lll
    - makezero
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard: # Imports point one way: faces, engine, reports, base.
      rules:
        base:
          list-mode: lax
          files:
            - "**/internal/base/**"
            - "!$test"
          allow:
            - github.com/vitest-mcp/vitest-mcp/internal/base
          deny:
            - pkg: github.com/vitest-mcp/vitest-mcp/internal
              desc: base stands on nothing else
        side:
          list-mode: lax
          files:
            - "**/internal/side/**"
            - "!$test"
          allow:
            - github.com/vitest-mcp/vitest-mcp/internal/base
            - github.com/vitest-mcp/vitest-mcp/internal/side
          deny:
            - pkg: github.com/vitest-mcp/vitest-mcp/internal
              desc: the side tools stand on base alone
        report:
          list-mode: lax
          files:
            - "**/internal/report/**"
            - "!$test"
          allow:
            - github.com/vitest-mcp/vitest-mcp/internal/base
            - github.com/vitest-mcp/vitest-mcp/internal/report
            - github.com/vitest-mcp/vitest-mcp/internal/engine/testrun
          deny:
            - pkg: github.com/vitest-mcp/vitest-mcp/internal
              desc: a report takes results as values, and knows no driver
        engine:
          list-mode: lax
          files:
            - "**/internal/engine/**"
            - "!$test"
          allow:
            - github.com/vitest-mcp/vitest-mcp/internal/base
            - github.com/vitest-mcp/vitest-mcp/internal/engine
            - github.com/vitest-mcp/vitest-mcp/internal/report$
            - github.com/vitest-mcp/vitest-mcp/internal/report/mutation
          deny:
            - pkg: github.com/vitest-mcp/vitest-mcp/internal
              desc: the engine knows no face, side tool or development tool
        decisions:
          list-mode: lax
          files:
            - "**/internal/engine/carry/**"
            - "**/internal/engine/checkout/**"
            - "**/internal/engine/choose/**"
            - "**/internal/engine/effects/**"
            - "**/internal/engine/facts/**"
            - "**/internal/engine/inputs/**"
            - "**/internal/engine/installed/**"
            - "**/internal/engine/ledger/**"
            - "**/internal/engine/testrun/**"
            - "**/internal/engine/trial/**"
            - "!$test"
          deny:
            - pkg: github.com/vitest-mcp/vitest-mcp/internal/engine/vitest
              desc: decisions must be testable without a driver
            - pkg: github.com/vitest-mcp/vitest-mcp/internal/engine/host
              desc: decisions must be testable without a driver
            - pkg: github.com/vitest-mcp/vitest-mcp/internal/engine/turn
              desc: decisions must be testable without a driver
        face:
          list-mode: lax
          files:
            - "**/internal/face/**"
            - "!$test"
          deny:
            - pkg: github.com/vitest-mcp/vitest-mcp/internal/dev
              desc: development tools are no part of the product
            - pkg: github.com/vitest-mcp/vitest-mcp/internal/engine/vitest
              desc: a face asks the engine
            - pkg: github.com/vitest-mcp/vitest-mcp/internal/engine/host
              desc: a face asks the engine
            - pkg: github.com/vitest-mcp/vitest-mcp/internal/engine/turn
              desc: a face asks the engine
    errcheck:
      exclude-functions: # Flush returns the first error.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 25
    lll:
      line-length: 120
      tab-width: 1
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/vitest-mcp/vitest-mcp

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
