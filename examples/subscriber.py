"""Print each reading, with nothing but pyzmq and msgpack.

python examples/subscriber.py tcp://127.0.0.1:5556
"""

import sys

import msgpack
import zmq

socket = zmq.Context().socket(zmq.SUB)
socket.connect(sys.argv[1])
socket.subscribe("labels/")
while True:
    topic, body = socket.recv_multipart()
    reading = msgpack.unpackb(body)
    numerals = sorted(each["value"] for each in reading["symbols"] if each["kind"] == "numeral")
    print(topic.decode(), "stroke", reading["strokes"], "numerals", *numerals, flush=True)
