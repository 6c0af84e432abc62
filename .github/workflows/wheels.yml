name: Wheels

# Called by release.yml, which attaches every artifact whose name starts with `artifacts-` to the release.
on:
  workflow_call:
    inputs:
      plan:
        required: true
        type: string

jobs:
  wheel:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - uses: actions/upload-artifact@v7
        with:
          name: artifacts-wheel-${{ matrix.target }}
          path: wheels/*.whl
          if-no-files-found: error
