# Opens a pull request with the versions that the changesets ask for, and publishes when that is merged.
name: Release

on:
  push:
    branches: [main]

concurrency: release

permissions:
  contents: write
  pull-requests: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: npm run check
      # The action does not configure npm authentication. The file gets the variable's name, not its value.
      - run: |
          registry=$(npm config get registry)
          echo "${registry#https:}:_authToken=\${NPM_TOKEN}" >> ~/.npmrc
      # Changesets 3 reports what it published through CHANGESETS_OUTPUT, from which v2 creates the tags.
      - uses: changesets/action@v2.1.2
        with:
          github-token: ${{ secrets.GITHUB_TOKEN }}
          version-script: npm run pnpm -- changeset version
          publish-script: npm run release
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
