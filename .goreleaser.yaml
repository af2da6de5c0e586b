# Run through scripts/release, which sets VERSION and then makes the npm packages.
version: 2
project_name: vitest-mcp

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/vitest-mcp
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/internal/base/buildinfo.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README*, CHANGELOG*, docs/*]

checksum:
  name_template: checksums.txt

release:
  disable: true
