# Run by .ci/release, which makes bin/share and sets the variables.
version: 2
project_name: rigger

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/rigger
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=false]
    ldflags: [-s -w]
    mod_timestamp: "{{ .Env.SOURCE_DATE_EPOCH }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: {owner: root, group: root, mode: 0755, mtime: "{{ .Env.SOURCE_DATE }}"}
    files:
      - src: README*
        info: &text {owner: root, group: root, mode: 0644, mtime: "{{ .Env.SOURCE_DATE }}"}
      - {src: "docs/*.{md,svg}", dst: docs, info: *text}
      - {src: bin/share/completions/*, dst: completions, info: *text}
      - {src: bin/share/man/*.1, dst: man, info: *text}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Package manager for the add-ons of AI coding tools
    maintainer: '{{ envOrDefault "MAINTAINER" "unset" }}'
    section: devel
    recommends: [git, curl]
    mtime: "{{ .Env.SOURCE_DATE }}"
    contents:
      - src: bin/share/completions/rigger.bash
        dst: /usr/share/bash-completion/completions/rigger
        file_info: &data {mode: 0644, mtime: "{{ .Env.SOURCE_DATE }}"}
      - {src: bin/share/completions/rigger.zsh, dst: /usr/share/zsh/vendor-completions/_rigger, file_info: *data}
      - {src: bin/share/completions/rigger.fish, dst: /usr/share/fish/vendor_completions.d/rigger.fish, file_info: *data}
      - {src: bin/share/man/*.1.gz, dst: /usr/share/man/man1/, file_info: *data}
      - {src: docs/*.md, dst: /usr/share/doc/rigger/, file_info: *data}

checksum:
  name_template: checksums.txt
