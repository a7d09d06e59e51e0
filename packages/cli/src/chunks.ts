const MIN_CHUNK_LENGTH = 2 ** 16;

/** Concatenates short strings into chunks that are worth a system call. */
export function* joinIntoChunks(fragments: Iterable<string>): Generator<string> {
  let chunk = "";
  for (const fragment of fragments) {
    chunk += fragment;
    if (chunk.length < MIN_CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}
