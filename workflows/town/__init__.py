"""A town's profile: what it holds, and how it is read and checked."""
