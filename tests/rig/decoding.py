"""Looking at a pen's state machine from outside."""

from tenpast_protocols.pens.events import PenUp, Samples, Send


def of_type(kind, events):
    return [event for event in events if isinstance(event, kind)]


def strokes_of(events):
    strokes = [[]]
    for event in events:
        if isinstance(event, Samples):
            strokes[-1] += zip(event.x, event.y, event.t, event.p, strict=True)
        elif isinstance(event, PenUp):
            strokes.append([])
    return [stroke for stroke in strokes if stroke]


def written(pen, *strokes):
    packets = []
    for stroke in strokes:
        for sample in stroke:
            packets += pen.touch(sample)
            pen.is_down = True
        pen.is_down = False
        packets += pen.lift()
    return packets


def talk(protocol, firmware, tamper=lambda packet: packet):
    """Let a host and a pen talk until neither has more to say. Returns the host's events."""
    protocol.start(0.0)
    events = []
    while batch := protocol.take():
        events += batch
        for sent in of_type(Send, batch):
            for packet in firmware.hear(sent.data):
                protocol.feed(tamper(packet), 0.0)
    return events


class NeoHost:
    def __init__(self, password="1234", known=()):
        self.password, self.known, self.accepted = password, known, False

    def greet(self, address):
        self.address = address

    def spend_password(self):
        return self.password

    def password_accepted(self):
        self.accepted = True

    def recovered_keys(self):
        return self.known

    def unix_time(self):
        return 1_700_000_000
