# `make dist` runs this. It publishes nothing.
version: 2
project_name: montemesh

before:
  hooks:
    - packaging/completions.sh bin/completions

builds:
  - main: ./cmd/montemesh
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # The program takes its version from Git through Go, as it does under `go install`.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: packaging/wheel.sh "{{ .Path }}" "{{ .Os }}/{{ .Arch }}" "{{ .Version }}" dist

snapshot:
  # Valid for Python and Debian, and earlier in both than the next release.
  version_template: "{{ .RawVersion }}+{{ .CommitTimestamp }}.g{{ .ShortCommit }}"

archives:
  - wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - CONTRIBUTING.md
      - docs
      - examples
      - {src: bin/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    maintainer: The montemesh authors
    description: |
      Monte Carlo from one Python function, on one machine or many
      Compiles a model to vector code and spreads its samples over a mesh of
      machines, with no server. The same job always gives the same bits.
    section: science
    license: Apache-2.0
    contents:
      - {src: LICENSE, dst: /usr/share/doc/montemesh/copyright}
      - {src: README.md, dst: /usr/share/doc/montemesh/README.md}
      - {src: CONTRIBUTING.md, dst: /usr/share/doc/montemesh/CONTRIBUTING.md}
      - {src: docs, dst: /usr/share/doc/montemesh/docs}
      - {src: examples, dst: /usr/share/doc/montemesh/examples}
      - {src: bin/completions/montemesh.bash, dst: /usr/share/bash-completion/completions/montemesh}
      - {src: bin/completions/montemesh.zsh, dst: /usr/share/zsh/vendor-completions/_montemesh}
      - {src: bin/completions/montemesh.fish, dst: /usr/share/fish/vendor_completions.d/montemesh.fish}

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.whl

changelog:
  disable: true
release:
  disable: true
