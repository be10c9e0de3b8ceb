"""The audit: findings on what may make a number mislead. docs/findings.md explains each."""
