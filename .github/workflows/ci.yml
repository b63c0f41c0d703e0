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
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
      - run: sudo apt-get update && sudo apt-get install -y gcc-mingw-w64-x86-64-win32
      - run: rustup toolchain install 1.95 --component rustfmt,clippy,rust-src && rustup default 1.95
      - run: .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable
      - run: |
          if [ "$RUNNER_OS" = macOS ]; then ulimit -n 10240; fi
          cargo test --locked

  notices:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: cargo install --locked --features cli cargo-about@0.9.3
      - run: cargo fetch --locked
      - run: cargo about generate --frozen --fail --workspace -c .ci/notices/about.toml -o NOTICES.txt .ci/notices/template.hbs
      - uses: actions/upload-artifact@v7
        with:
          name: notices
          path: NOTICES.txt
          if-no-files-found: error

  pack:
    if: github.ref_type == 'tag'
    needs: notices
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      CC_x86_64_unknown_linux_musl: musl-gcc
      CC_aarch64_unknown_linux_musl: musl-gcc
      # Otherwise a player would have to install the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: rustup toolchain install 1.95 --target "$TARGET" && rustup default 1.95
      - run: cargo build --release --locked --target "$TARGET" -p tictactoe-client -p tictactoe-server
      - uses: actions/download-artifact@v8
        with:
          name: notices
      - name: Try the programs and pack them
        run: |
          name="tictactoe-$GITHUB_REF_NAME-$TARGET"
          suffix=""
          if [ "$RUNNER_OS" = Windows ]; then suffix=.exe; fi
          mkdir "$name" archives
          cp -R LICENSE NOTICES.txt ./*.md docs examples packaging "$name"
          for program in "target/$TARGET"/release/tictactoe{,-server}"$suffix"; do
            "$program" --version
            if [ "$RUNNER_OS" = Linux ]; then file "$program" | grep -E 'static(ally|-pie) linked'; fi
            cp "$program" "$name"
          done
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "archives/$name.zip" "$name"
          else
            tar -czf "archives/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: archives
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [checks, test, pack]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum tictactoe-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" tictactoe-* SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
