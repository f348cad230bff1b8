// Print each reading from Node.js. Run `npm install` in this folder first.
//
// node examples/subscriber.mjs tcp://127.0.0.1:5556
import { decode } from "@msgpack/msgpack";
import { Subscriber } from "zeromq";

const socket = new Subscriber();
socket.connect(process.argv[2]);
socket.subscribe("labels/");
for await (const [topic, body] of socket) {
  const reading = decode(body);
  const numerals = reading.symbols.filter(({ kind }) => kind === "numeral").map(({ value }) => value);
  console.log(`${topic} stroke ${reading.strokes} numerals`, ...numerals.sort((a, b) => a - b));
}
