"""Training: targets from partial labels, and a resumable loop."""
