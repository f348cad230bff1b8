"""One state machine per pen: bytes in, events and bytes to send out."""
