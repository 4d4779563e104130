"""Whether two stories are about one event. docs/events.md has the method."""
