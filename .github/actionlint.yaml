paths:
  # dist writes this file, and refuses one that was edited.
  .github/workflows/release.yml:
    ignore: ["SC2086:info", "SC2129:style"]
