import { decodeText } from "@perfloom/bytes";

/** A position in an original source, counting from 1. */
export interface Origin {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface SourceMap {
  findOrigin(line: number, column: number): Origin | undefined;
  /** The original name of the identifier that starts exactly here. */
  findName(line: number, column: number): string | undefined;
}

export function decodeDataUrl(url: string): string {
  const comma = url.indexOf(",");
  const data = url.slice(comma + 1);
  return url.slice(0, comma).endsWith(";base64") ? decodeBase64(data) : unescapeUrl(data);
}

/** Empty if `data` is not valid. */
function decodeBase64(data: string): string {
  try {
    return decodeText(Uint8Array.fromBase64(data, { alphabet: /[-_]/.test(data) ? "base64url" : "base64" }));
  } catch {
    return "";
  }
}

/** Sources are relative to `url`. Gives undefined if `json` is not a valid source map. */
export async function parseSourceMap(json: string, url: string): Promise<SourceMap | undefined> {
  const { FlattenMap, decodedMappings, traceSegment } = await import("@jridgewell/trace-mapping");
  let map: InstanceType<typeof FlattenMap>;
  try {
    // `trim` drops a byte-order mark. The other prefix keeps browsers from running the map as a script.
    map = new FlattenMap(json.trim().replace(/^\)\]\}'.*/, ""), url);
    decodedMappings(map);
  } catch {
    return undefined;
  }
  const files = map.resolvedSources.map((source, index) => (map.sources[index] ? toPath(source) : undefined));
  return {
    findOrigin(line, column) {
      const generated = Math.max(column - 1, 0);
      const segment = traceSegment(map, line - 1, generated) ?? decodedMappings(map)[line - 1]?.[0];
      const file = segment && segment.length > 1 ? files[segment[1]!] : undefined;
      return file === undefined ? undefined : { file, line: segment![2]! + 1, column: segment![3]! + 1 };
    },
    findName(line, column) {
      const segment = traceSegment(map, line - 1, column - 1);
      const name = segment?.length === 5 && segment[0] === column - 1 ? map.names[segment[4]] : undefined;
      return typeof name === "string" && name ? name : undefined;
    },
  };
}

/** Other URLs, such as `webpack://app/src/index.ts`, stay as they are. */
function toPath(url: string): string {
  return url.startsWith("file:///") ? unescapeUrl(url.slice("file://".length)) : url;
}

function unescapeUrl(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
