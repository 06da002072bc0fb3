name: Release
on:
  push:
    tags: ["v*"]
permissions: {contents: read}

jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-latest, target: x86_64-unknown-linux-gnu}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: macos-latest, target: x86_64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      # The wheel's binary is built against an old C library, so the archive takes the same one.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: stable
          args: --release --locked --out wheels
      - name: Pack
        shell: bash
        env:
          TARGET: ${{ matrix.target }}
        run: |
          mkdir dist pack
          cp wheels/*.whl dist
          cp README.md LICENSE-* pack
          binary="target/$TARGET/release/ekslint"
          if [[ $TARGET == *-windows-* ]]; then binary+=.exe; fi
          cp "$binary" pack
          tar -czf "dist/ekslint-$TARGET.tar.gz" -C pack .
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error
  extension:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: npm ci && npm run package
        working-directory: editors/vscode
      - uses: actions/upload-artifact@v6
        with: {name: extension, path: editors/vscode/*.vsix, if-no-files-found: error}
  publish:
    needs: [build, extension]
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/download-artifact@v7
        with: {path: dist, merge-multiple: true}
      - name: Release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd dist
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./* ../SHA256SUMS
