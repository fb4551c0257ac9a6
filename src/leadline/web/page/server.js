// Requests to Leadline. The token is part of this script's own address, and so of every one made from it.

const ARRAYS = { f4: Float32Array, f8: Float64Array, i4: Int32Array, u1: Uint8Array };

export function address(path, query = {}) {
  return new URL(`../${path}?${new URLSearchParams(query)}`, import.meta.url).href;
}

async function request(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    throw new Error("Leadline does not answer. What it confirmed is saved; run 'leadline review' again.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (path, query) => (await request(address(path, query))).json();

export async function post(path, content) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" } };
  return (await request(address(path), { ...options, body: JSON.stringify(content) })).json();
}

/** Null where the server has nothing to show. */
export async function picture(path, query) {
  const response = await request(address(path, query));
  return response.status === 204 ? null : createImageBitmap(await response.blob());
}

/** A JSON header after its length, and then the arrays that it lists. */
export async function arrays(path, query) {
  const buffer = await (await request(address(path, query))).arrayBuffer();
  const start = 8 + new DataView(buffer).getUint32(0, true);
  const content = JSON.parse(new TextDecoder().decode(buffer.slice(8, start)));
  for (const [name, type, offset, length] of content.arrays) {
    content[name] = new ARRAYS[type](buffer, start + offset, length);
  }
  return content;
}

/** Keeps the values that were used last. */
export class Recent extends Map {
  constructor(most) {
    super();
    this.most = most;
  }

  get(name) {
    const value = super.get(name);
    if (this.delete(name)) super.set(name, value);
    return value;
  }

  set(name, value) {
    super.set(name, value);
    if (this.size > this.most) this.delete(this.keys().next().value);
    return this;
  }
}

/** Pieces that are fetched as a drawing asks for them, two at a time, so that no decision waits behind them. */
export class Pieces {
  #held;
  #loading = new Set();

  /** `arrived(error)` should draw again, which asks for those that had to wait. */
  constructor(load, most, arrived) {
    Object.assign(this, { load, arrived });
    this.#held = new Recent(most);
  }

  get busy() {
    return this.#loading.size > 0;
  }

  /** The piece, null if there is none, or undefined while it is not here. */
  held(path, query) {
    return this.#held.get(address(path, query));
  }

  /** The same, but it is sent for. */
  wanted(path, query) {
    const name = address(path, query);
    if (!this.#held.has(name) && !this.#loading.has(name) && this.#loading.size < 2) {
      this.#loading.add(name);
      const settle = (piece, error) => {
        this.#held.set(name, piece);
        this.#loading.delete(name);
        this.arrived(error);
      };
      this.load(path, query).then(settle, (error) => {
        settle(null, error);
        setTimeout(() => this.#held.delete(name), 5000);
      });
    }
    return this.#held.get(name);
  }
}
