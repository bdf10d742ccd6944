"""Our own lists of threads, turns and checkpoints, so that no page has to scan LangGraph's."""
