// What the pool and its threads agree on.

/** Turns a page's bytes into a result. It must not keep the bytes, which may be reused. */
export type Step<Details, Result> = (bytes: Buffer, details: Details) => Result;

/** A kind of work that any thread can do. Its setup and details are plain data, and src/page-worker.ts lists it. */
export interface Work<Setup, Details, Result, Packed = Result> {
  name: 'parse' | 'extract' | 'gzip';
  /** A page that takes less than this costs as much to hand over. */
  handoverMs: number;
  open(setup: Setup): Promise<Step<Details, Result>>;
  /**
   * Cloning costs by the object and by the key, which on small pages outweighs the work. So results are packed, in
   * order, by one codec in the worker, and unpacked by another that the pool keeps for that worker.
   */
  codec(): Codec<Details, Result, Packed>;
}

export interface Codec<Details, Result, Packed> {
  /** Buffers that are added to `moved` go to the main thread without a copy. */
  pack(result: Result, bytes: Buffer, moved: ArrayBuffer[]): Packed;
  unpack(packed: Packed, bytes: Buffer, details: Details): Result;
}

export type AnyWork = Work<unknown, unknown, unknown, unknown>;

export type WorkerData = { name: AnyWork['name']; setup: unknown }[];

export interface BatchMessage {
  memories: ArrayBufferLike[];
  /** For each page: its kind of work, and the memory, start and length of its bytes. */
  places: number[];
  details: unknown[];
}

export const PLACE_SIZE = 4;

export interface BatchReply {
  results: unknown[];
  /** How long each took. */
  costsMs: Float32Array;
}

/** Gives `buffer` in a form that can be moved: small ones share their memory with others. */
export function movable(buffer: Buffer, moved: ArrayBuffer[]): Uint8Array {
  const own = buffer.buffer instanceof ArrayBuffer && buffer.buffer.byteLength > Buffer.poolSize;
  const view = own ? buffer : new Uint8Array(buffer);
  if (!moved.includes(view.buffer as ArrayBuffer)) moved.push(view.buffer as ArrayBuffer);
  return view;
}

/** Cloning makes a plain Uint8Array of a Buffer. */
export function asBuffer({ buffer, byteOffset, length }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, length);
}
