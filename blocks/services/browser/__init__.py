"""What the browser blocks share: session, targets, actions, sign-in, downloads."""
