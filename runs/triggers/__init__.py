"""What starts a run when nobody presses Run."""
