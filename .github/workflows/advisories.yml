# The advisory database needs the network, so `scripts/test` cannot check it. Wasmtime is linked in: a fix there needs a
# release here.
name: Advisories

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  advisories:
    strategy:
      matrix:
        manifest: [Cargo.toml, plugins/Cargo.toml]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          rust-version: "1.95.0"
          manifest-path: ${{ matrix.manifest }}
          command: check advisories
