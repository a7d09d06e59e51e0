// Where a recorded source path may be on this machine.
import { join } from "node:path";
import { shortName, stripQualifier } from "@perfloom/profile";

export interface PrefixMapping {
  readonly from: string;
  readonly to: string;
}

export interface Declaration {
  readonly name: string;
  readonly line: number;
}

const MAX_COMPONENT_COUNT = 64;
const LAST_IDENTIFIER = /(?:^|::|\.)(~?[A-Za-z_$][\w$]*)$/;

/** The paths that `mappings` give for `path`. A prefix matches whole components, and the rest cannot leave `to`. */
export function mapPrefix(path: string, mappings: readonly PrefixMapping[]): string[] {
  const components = splitPath(path);
  return mappings.flatMap(({ from, to }) => {
    const prefix = splitPath(from);
    const rest = components.slice(prefix.length);
    const isMatch =
      from.startsWith("/") === path.startsWith("/") && prefix.every((name, index) => name === components[index]);
    return isMatch && !rest.includes("..") ? [join(to, ...rest)] : [];
  });
}

/** `a/b/c.c`, `b/c.c` and `c.c`. None of them leaves the directory that it is joined to. */
export function listSuffixes(path: string): string[] {
  const all = splitPath(path);
  const components = all.slice(all.lastIndexOf("..") + 1).slice(-MAX_COMPONENT_COUNT);
  return components.map((_, index) => components.slice(index).join("/"));
}

function splitPath(path: string): string[] {
  return path.split("/").filter((name) => name !== "" && name !== ".");
}

/** Whether `text` has some function's name on the line that declares it. True if no name can be looked for. */
export function containsDeclaration(text: string, declarations: readonly Declaration[]): boolean {
  const lines = splitLines(text);
  const results = declarations.flatMap(({ name, line }) => {
    const identifier = LAST_IDENTIFIER.exec(shortName(stripQualifier(name)))?.[1];
    return identifier && line > 0 ? [lines[line - 1]?.includes(identifier) ?? false] : [];
  });
  return results.length === 0 || results.includes(true);
}

export function splitLines(text: string): string[] {
  return text
    .replace(/^\ufeff/, "")
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
}
