"""Where everything is kept. Only the workspace opens a backend."""
