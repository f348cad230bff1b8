"""Tests: whose drawings they are, what the examiner has said of them, and their results."""
