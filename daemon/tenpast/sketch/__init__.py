"""The recognizers other than the clock's."""
