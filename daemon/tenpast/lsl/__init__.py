"""A Lab Streaming Layer outlet for EEG and audio recorders. It is just another subscriber."""
