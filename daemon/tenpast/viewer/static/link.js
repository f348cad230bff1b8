const SILENCE_MS = 4000;
const RETRY_MS = 500;
const REVOKED = 4401;

export const newId = () => crypto.randomUUID().replaceAll("-", "").slice(0, 16);

/** The WebSocket to the bridge. It reconnects by itself; `hear` gets the news, and "stale" when there is none. */
export class Link {
  #socket;
  #watchdog;
  #retry;
  #waiting = new Map();
  #serial = 0;

  constructor(query, hear) {
    this.url = `${location.origin.replace("http", "ws")}/socket?${new URLSearchParams(query)}`;
    this.hear = hear;
    this.#connect();
  }

  /** Errors have `retry` set if the command may not have arrived. Every command is safe to repeat. */
  request(command, fields = {}) {
    return new Promise((resolve, reject) => {
      const settle = ({ result, error, retry }) =>
        error ? reject(Object.assign(new Error(error), { retry })) : resolve(result);
      if (this.#socket?.readyState !== WebSocket.OPEN) return settle({ error: "not connected", retry: true });
      this.#waiting.set(++this.#serial, settle);
      this.#socket.send(JSON.stringify({ ...fields, command, id: this.#serial }));
    });
  }

  close() {
    clearTimeout(this.#watchdog);
    clearTimeout(this.#retry);
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#socket = null;
    for (const settle of this.#waiting.values()) settle({ error: "the connection was lost", retry: true });
    this.#waiting.clear();
  }

  #connect() {
    this.#socket = new WebSocket(this.url);
    this.#socket.onclose = ({ code }) => this.#lost(code === REVOKED);
    this.#socket.onmessage = ({ data }) => {
      const { kind, message, id, ...reply } = JSON.parse(data);
      this.#watch();
      if (kind !== "reply") return this.hear(kind, message);
      this.#waiting.get(id)?.(reply);
      this.#waiting.delete(id);
    };
    this.#watch();
  }

  /** A tablet that walks out of range is never told. */
  #watch() {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#lost(false), SILENCE_MS);
  }

  #lost(revoked) {
    this.close();
    if (revoked) return location.reload();
    this.#retry = setTimeout(() => this.#connect(), RETRY_MS);
    this.hear("stale", {});
  }
}
