"""HTTP for blocks and webhooks: pooled, bounded, and kept away from private addresses."""
