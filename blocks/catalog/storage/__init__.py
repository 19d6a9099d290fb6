"""Places for files, and the blocks and the trigger that work with any of them."""
