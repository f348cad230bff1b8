from itertools import chain, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.rig.decoding import of_type, strokes_of
from tests.rig.pens import line

from tenpast_drivers.emulated.anoto import DialectA, DialectB, frame
from tenpast_protocols.errors import PenError
from tenpast_protocols.pens.adp301 import Adp301Protocol
from tenpast_protocols.pens.anoto import AnotoProtocol
from tenpast_protocols.pens.anoto_frames import B_SAMPLE
from tenpast_protocols.pens.events import Device, Loss, PenUp, Raw

A_UP, B_UP = bytes.fromhex("010000"), bytes.fromhex("040000")
A_VECTORS = [
    ("00 00 0b 00 40 4e 47 00 80 04 69 52 27 49", 4214343.25, 8389737.125, 0),
    ("00 00 0b 00 40 4e 47 00 80 04 69 4e 1d 39", 4214343.25, 8389737.0, 12),
    ("00 00 0b 00 40 4e 47 00 80 04 69 2f 1e 4a", 4214343.125, 8389737.0, 0),
    ("00 00 0b 00 3e 8e f3 00 80 04 17 00 40 3f", 4099827.0, 8389655.25, 0),
    ("00 00 0b 00 3e 8e f3 00 80 04 16 00 40 37", 4099827.0, 8389654.25, 16),
    ("00 00 0b 00 3e 8e f3 00 80 04 16 20 60 25", 4099827.125, 8389654.375, 52),
]


def decode(*chunks):
    protocol = AnotoProtocol()
    for chunk in chunks:
        protocol.feed(chunk, 0.0)
    protocol.expire(1.0)
    return protocol.take()


def frames(firmware, samples):
    return [packet for sample in samples for packet in firmware.touch(sample)]


def lengths(events):
    return [len(stroke) for stroke in strokes_of(events)]


@pytest.mark.parametrize(("data", "x", "y", "force"), A_VECTORS)
def test_real_dialect_a_samples(data, x, y, force):
    [[sample]] = strokes_of(decode(bytes.fromhex(data), A_UP))
    assert sample == pytest.approx((x * 0.3, y * 0.3, 0.0, force / 126), abs=1e-6, rel=0)


def test_force_zero_is_not_a_pen_up():
    assert lengths(decode(*(bytes.fromhex(vector[0]) for vector in A_VECTORS[:3]), A_UP)) == [3]


def test_dialect_b_vectors():
    start = bytes.fromhex("02 00 12 00 02 00 00 00 00 00 00 03 e8 01 02 03 04 05 06 07 08")
    sample = bytes.fromhex("03 00 15 00 00 00 00 00 00 03 f5 00 00 30 00 00 00 c0 0a 01 e1 04 db 64")
    _, device, samples, up = decode(start + sample + B_UP)
    assert (device, up) == (Device("Anoto streaming pen", id="0102030405060708"), PenUp())
    assert (samples.t, samples.p, samples.page) == ([1.013], [155 / 255], "000030000000c00a")
    assert samples.x + samples.y == pytest.approx([60.125 * 0.3, 155.375 * 0.3])


def test_a_dialect_b_pen_up_is_final_at_once():
    protocol, [first, second] = AnotoProtocol(), frames(DialectB(), line(0, 2))
    protocol.feed(first + B_UP, 0.0)
    assert (protocol.take()[-1], protocol.deadline) == (PenUp(), None)
    assert lengths(decode(first, B_UP, second, B_UP)) == [1, 1]


def test_a_dialect_a_pen_up_is_false_if_the_line_carries_on_at_once():
    own = frames(DialectA(), line(0, 6))
    assert lengths(decode(*own[:3], A_UP, *own[3:], A_UP)) == [6]
    assert lengths(decode(*own, A_UP, *frames(DialectA(), line(1, 2)), A_UP)) == [6, 2]


def test_a_dialect_a_pen_up_stands_after_30_ms():
    protocol, [first, second] = AnotoProtocol(), frames(DialectA(), line(0, 2))
    protocol.feed(first + A_UP, 5.0)
    assert protocol.deadline == pytest.approx(5.03)
    protocol.expire(5.03)
    protocol.feed(second, 5.04)
    assert lengths(protocol.take()) == [1, 1]


def test_longer_payloads_and_unknown_ids_are_passed_over():
    first, second = frames(DialectB(), line(0, 2))
    events = decode(first, b"\x09\x00\x02hi", b"\x03\x00\x17" + second[3:] + b"++", b"\x04\x00\x01!")
    assert (lengths(events), of_type(Loss, events), events[-1]) == ([2], [], PenUp())


def test_a_pen_whose_every_sample_is_longer_is_read_from_the_first():
    for firmware in (DialectA(), DialectB()):
        own = [bytes([each[0], 0, each[2] + 2]) + each[3:] + b"++" for each in frames(firmware, line(0, 4))]
        assert lengths(decode(*own)) == [4]


@pytest.mark.parametrize("firmware", [DialectA, DialectB])
class TestFindingTheFrames:
    @given(cuts=st.lists(st.integers(0, 200)))
    def test_it_does_not_matter_how_bytes_are_split(self, firmware, cuts):
        data = b"".join(frames(firmware(), line(0, 6)) + firmware().lift())
        edges = [0, *sorted(cuts), len(data)]
        events = decode(*(data[start:end] for start, end in pairwise(edges)))
        assert strokes_of(events) == strokes_of(decode(data))
        assert b"".join(raw.data for raw in of_type(Raw, events)) == data

    @given(garbage=st.binary(min_size=1, max_size=200))
    def test_garbage_is_marked_and_the_ink_after_it_is_read(self, firmware, garbage):
        own = frames(firmware(), line(0, 12))
        events = decode(*own[:4], b"\xff\xff" + garbage, *own[4:])
        [clean], got = strokes_of(decode(*own)), list(chain(*strokes_of(events)))
        assert (got[:4], got[-4:]) == (clean[:4], clean[-4:])
        assert Loss("garbage") in events

    def test_a_port_can_open_anywhere_in_a_frame(self, firmware):
        own = frames(firmware(), line(3, 5))
        for cut in range(1, len(own[0])):
            assert strokes_of(decode(b"".join(own)[cut:])) == strokes_of(decode(*own[1:]))

    def test_a_frame_cut_short_makes_no_wild_sample(self, firmware):
        own = frames(firmware(), line(3, 6))
        for cut in range(1, len(own[0])):
            events = decode(b"".join([*own[:2], own[2][:cut], *own[3:]]))
            assert strokes_of(events) == strokes_of(decode(*own[:2], *own[3:]))
            assert Loss("garbage") in events

    def test_a_last_pen_up_after_garbage_still_ends_the_stroke(self, firmware):
        assert decode(*frames(firmware(), line(0, 3)), b"\xff" * 9, *firmware().lift())[-1] == PenUp()


@pytest.mark.parametrize("period", [1, 13, 27, 200, 700])
def test_no_rate_is_assumed(period):
    events = decode(*(frame(B_SAMPLE, period * i, 1, 100 * i, 0, 0) for i in range(9)))
    assert (lengths(events), of_type(Loss, events)) == ([9], [])


def test_a_hole_in_the_pens_clock_is_marked():
    events = decode(*(frame(B_SAMPLE, 13 * i, 1, 10 * i, 0, 0) for i in (0, 1, 2, 3, 12, 13)))
    assert (lengths(events), of_type(Loss, events)) == ([6], [Loss("lost samples")])


@pytest.mark.parametrize("prefix", ["", "a1"])
def test_adp301_reports(prefix):
    protocol = Adp301Protocol()
    for report in ("0c01", "01 50000000 a0000000 aabbcc 00", "05 ffff", "0c00"):
        protocol.feed(bytes.fromhex(prefix + report), 2.0)
    events = protocol.take()
    assert (strokes_of(events), events[-1]) == ([[(3.0, 6.0, 2.0, 1.0)]], PenUp())
    with pytest.raises(PenError, match="switching off"):
        protocol.feed(bytes.fromhex(prefix + "0c02"), 3.0)
