"""The daemon: sessions, the recorder, the bus and its access rules, and configuration."""
