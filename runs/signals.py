"""What happens to runs, for whoever has to act on it."""

from django.dispatch import Signal

run_ended = Signal()
"""Sent with `run`, inside the transaction that ends it."""

requests_opened = Signal()
"""Sent with `requests`, inside the transaction that saves them."""

run_due = Signal()
"""Sent with `run_id` once it is committed that a worker should take the run."""

run_settled = Signal()
"""Sent with `run_id` once it is committed that the run has ended or paused."""

run_claimed = Signal()
"""A worker has taken `run`, and is about to walk it. Changes to it last for this stay only."""
