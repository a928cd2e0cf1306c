"""From a file's bytes to its text."""


def decode(content: bytes) -> str | None:
    """None unless it is UTF-8, UTF-16 with its byte order mark, or Windows-1252."""
    from charset_normalizer import from_bytes

    # A name or two is too little to judge a language by. With next to no sample and no text
    # thought too odd, the first encoding that fits is taken.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    return None if match is None else str(match)
