"""For contributors: real services on loopback, and the generator of schemas/."""
