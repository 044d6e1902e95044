// Undoes the gzip and base64 in which the build packs large things.

/**
 * @param {string} text
 * @returns {Uint8Array<ArrayBuffer>}
 */
export function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** @param {Uint8Array<ArrayBuffer>} bytes Freed now, and not at some later collection. */
function release(bytes) {
  if (bytes.length === bytes.buffer.byteLength) bytes.buffer.transfer?.(0);
}

/**
 * Reads the stream itself: a Response would copy all of it twice more, and a Blob fails in WebKit.
 * @param {Uint8Array<ArrayBuffer>} gzipped It is used up.
 * @returns {Promise<ArrayBuffer>} Rejects if gzip's checksum fails.
 */
export async function inflate(gzipped) {
  const { readable, writable } = new DecompressionStream("gzip");
  const writer = writable.getWriter(), reader = readable.getReader();
  // The reader hears of any failure too.
  writer.write(gzipped).then(() => writer.close()).catch(() => {});
  // Gzip ends with the size, so no piece need be kept.
  const size = new DataView(gzipped.slice(-4).buffer).getUint32(0, true);
  const bytes = new Uint8Array(size);
  for (let next, offset = 0; !(next = await reader.read()).done;) {
    bytes.set(next.value, offset);
    offset += next.value.length;
    release(next.value);
  }
  release(gzipped);
  return bytes.buffer;
}

/**
 * @template T
 * @param {string} packed
 * @returns {Promise<T>}
 */
export async function unpackJson(packed) {
  return JSON.parse(new TextDecoder().decode(await inflate(fromBase64(packed))));
}
