"""Builds the packages. scripts/package is its command, and docs/install.md its manual."""
