import type { ListedLine } from "../types.ts";
import type { Frame } from "./frames.ts";

/** The longest run of lines without code that is listed. Code from a macro or an included file may be far away. */
const MAX_GAP_LINES = 100;
/** What may follow a function's last line with code and still belong to it. */
const CLOSING_LINE = /^\s*[})\]]+[;,]?\s*$/;

export interface LineNode {
  readonly frame: Frame;
  readonly children: Map<string, LineNode>;
  readonly locations: number[];
  /** In the result of `flatten`. */
  index?: number;
}

/** A function's lines, each with the lines that were inlined at it. */
export class LineTree {
  readonly #roots = new Map<string, LineNode>();
  readonly #name: string;

  constructor(name: string) {
    this.#name = name;
  }

  /** Adds the frames of `chain` from `start` on, the first of which is the function's own. Returns the innermost. */
  add(chain: readonly Frame[], start: number): LineNode {
    let node: LineNode | undefined;
    for (const frame of chain.slice(start)) {
      const key = `${node ? frame.name : ""}\0${frame.file}\0${frame.line}`;
      node = (node?.children ?? this.#roots).getOrInsertComputed(key, () => ({
        frame,
        children: new Map(),
        locations: [],
      }));
    }
    return node!;
  }

  /** Also lists the function's own lines that have no code. `texts` has the lines of each file that was found. */
  flatten(texts: ReadonlyMap<string | undefined, readonly string[]>, file?: string, declarationLine = 0): ListedLine[] {
    const lines: ListedLine[] = [];
    const addNode = (root: LineNode) => {
      const pending = [{ node: root, depth: 0, parentIndex: undefined as number | undefined }];
      for (let entry = pending.pop(); entry; entry = pending.pop()) {
        const { node, depth, parentIndex } = entry;
        const { file, line, name } = node.frame;
        const text = texts.get(file)?.[line - 1];
        node.index = lines.length;
        lines.push({
          file,
          line,
          text,
          function: depth ? name : this.#name,
          depth,
          parentIndex,
          locations: node.locations,
        });
        for (const child of [...node.children.values()].sort(compareNodes).reverse()) {
          pending.push({ node: child, depth: depth + 1, parentIndex: node.index });
        }
      }
    };

    const byFile = Map.groupBy([...this.#roots.values()].sort(compareNodes), ({ frame }) => frame.file);
    for (const path of new Set([file, ...byFile.keys()])) {
      const text = texts.get(path) ?? [];
      const addText = (line: number) =>
        lines.push({ file: path, line, text: text[line - 1], function: this.#name, depth: 0 });
      const nodes = byFile.get(path) ?? [];
      const firstLine = path === file ? declarationLine : 0;
      let previous = 0;
      for (const node of nodes.filter(({ frame }) => frame.line > 0)) {
        const { line } = node.frame;
        const gapStart = firstLine > previous && firstLine <= line ? firstLine : previous ? previous + 1 : line;
        const isListed = line - gapStart <= MAX_GAP_LINES && line <= text.length;
        for (let gapLine = gapStart; isListed && gapLine < line; gapLine++) addText(gapLine);
        addNode(node);
        previous = line;
      }
      while (previous > 0 && CLOSING_LINE.test(text[previous] ?? "") && /^\s/.test(text[previous - 1]!))
        addText(++previous);
      for (const node of nodes) if (node.frame.line <= 0) addNode(node);
    }
    return lines;
  }
}

function compareNodes({ frame: a }: LineNode, { frame: b }: LineNode): number {
  const [fileA, fileB] = [a.file ?? "", b.file ?? ""];
  return fileA === fileB ? a.line - b.line : fileA < fileB ? -1 : 1;
}
