version: 2
updates:
  - package-ecosystem: cargo
    directories: [/, /fuzz]
    schedule:
      interval: monthly
    groups:
      compatible:
        update-types: [minor, patch]
    ignore:
      # Pinned, for the reason in Cargo.toml.
      - dependency-name: bincode
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: monthly
