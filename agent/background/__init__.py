"""Work that outlives a page: the event loop, jobs, progress and stopping."""
