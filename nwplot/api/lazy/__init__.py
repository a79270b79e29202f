"""Lazy frames: the engine reduces the rows to a fine table of counts, which alone is fetched."""
