/** Adds what the shared packages use of ES2026, for browsers that predate it. */
export function installPolyfills(): void {
  for (const { prototype } of [Map, WeakMap]) {
    const methods = prototype as Map<unknown, unknown>;
    methods.getOrInsertComputed ??= function (this: typeof methods, key, compute) {
      if (!this.has(key)) this.set(key, compute(key));
      return this.get(key);
    };
    methods.getOrInsert ??= function (this: typeof methods, key, value) {
      return this.getOrInsertComputed(key, () => value);
    };
  }

  Uint8Array.fromBase64 ??= (text) => {
    const decoded = atob(text);
    return new Uint8Array(decoded.length).map((_, index) => decoded.charCodeAt(index));
  };
}
