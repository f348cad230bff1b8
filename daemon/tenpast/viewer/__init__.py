"""The web pages and their bridge to the bus. To the daemon it is just another subscriber."""
