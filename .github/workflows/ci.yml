name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install 1.95 --component rustfmt,clippy && rustup default 1.95
      - run: .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: |
          if [ "$RUNNER_OS" = macOS ]; then ulimit -n 10240; fi
          cargo test --locked
      - name: Pack the programs
        if: github.ref_type == 'tag'
        run: |
          cargo build --release --locked -p tictactoe-client -p tictactoe-server
          name="tictactoe-$GITHUB_REF_NAME-$(rustc --print host-tuple)"
          suffix=""
          if [ "$RUNNER_OS" = Windows ]; then suffix=.exe; fi
          mkdir "$name"
          cp -R LICENSE ./*.md docs examples packaging target/release/tictactoe{,-server}"$suffix" "$name"
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        if: github.ref_type == 'tag'
        with:
          name: ${{ matrix.os }}
          path: "*.tar.gz"

  release:
    if: github.ref_type == 'tag'
    needs: [checks, test]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
