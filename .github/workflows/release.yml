# Builds, tests and publishes every package from a tag. docs/development.md says what a maintainer must set up once.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

env:
  NODE_VERSION: 22

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  files:
    runs-on: ubuntu-latest
    container:
      image: node:22-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - name: Fetch Node for Windows
        run: |
          node=node-$(node --version)-win-x64
          cd "$RUNNER_TEMP"
          curl -fsSL --remote-name-all "https://nodejs.org/dist/$(node --version)/{$node.zip,SHASUMS256.txt}"
          sha256sum --check --ignore-missing SHASUMS256.txt
          unzip -q "$node.zip"
          mv "$node" node-windows
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends wine wine64
      - run: npm ci
      - run: npm run package:npm && npm run package:windows -- "$RUNNER_TEMP/node-windows"
      - run: npm run test:packages -- npm.package windows.package
      - uses: actions/upload-artifact@v4
        with: { name: files, path: release }

  windows:
    needs: files
    runs-on: windows-latest
    steps:
      - uses: actions/download-artifact@v5
        with: { name: files }
      - name: Start it on a real Windows
        run: |
          Expand-Archive switchboard-windows-x64.zip 'unzipped (1)'
          Start-Process Switchboard.cmd start -WorkingDirectory 'unzipped (1)'
          curl.exe --fail --retry 60 --retry-delay 2 --retry-all-errors http://127.0.0.1:8787/healthz

  image:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: '${{ env.NODE_VERSION }}', package-manager-cache: false }
      - run: npm ci && npm run package:add-on
      - run: sudo env "PATH=$PATH" npm run package:image -- --build-arg "NODE_IMAGE=docker.io/library/node:$NODE_VERSION-bookworm-slim"
      - run: sudo env "PATH=$PATH" npm run test:image
      - run: sudo gzip release/switchboard-image-*.tar
      - uses: actions/upload-artifact@v4
        with: { name: 'image-${{ matrix.runner }}', path: release/switchboard-image-*.tar.gz }

  publish:
    needs: [check, files, windows, image]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ env.NODE_VERSION }}
          package-manager-cache: false
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v5
        with: { path: release, merge-multiple: true }
      - run: echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
      - name: Publish the image
        run: |
          buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<< "$GH_TOKEN"
          buildah manifest create both
          for file in release/switchboard-image-*.tar.gz; do
            buildah manifest add both "containers-storage:$(buildah pull --quiet "docker-archive:$file")"
          done
          for tag in "${GITHUB_REF_NAME#v}" latest; do
            buildah manifest push --all --format v2s2 both "docker://$IMAGE:$tag"
          done
      - name: Publish the add-on on its branch
        run: |
          npm ci --ignore-scripts
          npm run package:add-on -- "$IMAGE"
          export GIT_INDEX_FILE=$RUNNER_TEMP/index
          git --work-tree release/home-assistant add --all
          commit=$(git -c user.name=Switchboard -c user.email=release@invalid commit-tree -m "$GITHUB_REF_NAME" "$(git write-tree)")
          git push --force origin "$commit:refs/heads/home-assistant"
      - name: Publish the files
        run: |
          sed "s|localhost/switchboard|$IMAGE|" deploy/image/compose.yml > release/compose.yml
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --notes 'CHANGELOG.md says what is new.'
          gh release upload --clobber "$GITHUB_REF_NAME" release/*.{zip,tgz,tar.gz,yml}
      # This comes last, since it alone cannot be done a second time.
      - name: Publish on npm
        run: npm publish ./release/*.tgz
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
