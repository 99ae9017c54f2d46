name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: cargo install --locked --path host --root dist
      - name: Check that it denies a dangerous command and passes a harmless one
        run: |
          export HOME="$RUNNER_TEMP"
          dist/bin/hookcell explain --bash 'git reset --hard' | grep 'Verdict: deny'
          dist/bin/hookcell explain --bash 'git status' | grep 'Verdict: pass'
      - name: Pack
        run: |
          cp LICENSE-* README.md dist/bin
          tar -czf "hookcell-$GITHUB_REF_NAME-$(rustc --print host-tuple).tar.gz" -C dist/bin .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
