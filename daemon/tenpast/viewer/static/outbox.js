export const HEARTBEAT_MS = 1000;
const RETRY_MS = 300;
const BATCH = 500;

/** Sends commands in order, each until it is answered. Ink that piles up meanwhile goes in one piece. */
export class Outbox {
  #queue = [];
  #drained;

  constructor(link, answered) {
    Object.assign(this, { link, answered });
  }

  get idle() {
    return this.#queue.length === 0;
  }

  get holdsInk() {
    return this.#queue.some(({ fields }) => fields.x);
  }

  /** Resolves when nothing is left to send. */
  send(command, fields) {
    if (this.#queue.push({ command, fields }) === 1) this.#drained = this.#drain();
    return this.#drained;
  }

  ink(sheet, samples, continues) {
    for (const [x, y, t, p] of samples) {
      const open = continues && this.#openBatch();
      const batch = open || { ...sheet, continues, x: [], y: [], t: [], p: [] };
      for (const [name, value] of Object.entries({ x, y, t, p })) if (value !== undefined) batch[name].push(value);
      if (!open) this.send("kiosk_ink", batch);
      continues = true;
    }
  }

  lift(sheet) {
    const batch = this.#openBatch();
    if (batch) batch.up = true;
    else this.send("kiosk_ink", { ...sheet, up: true });
  }

  /** The first in the queue may have arrived already, so it must stay as it is. */
  #openBatch() {
    const { fields } = this.#queue.length > 1 ? this.#queue.at(-1) : {};
    return fields?.x?.length < BATCH && !fields.up ? fields : null;
  }

  async #drain() {
    while (!this.idle) {
      const { command, fields } = this.#queue[0];
      const reply = await this.link.request(command, fields).catch((error) => ({ busy: error.retry, error }));
      if (reply.busy) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      else this.#queue.shift();
      const last = this.idle;
      this.answered(command, fields, reply);
      if (last) return;
    }
  }
}
