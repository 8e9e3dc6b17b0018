"""What runs in a Python worker. Of this package, only `server` may be imported before PyTorch is known to exist."""
