import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { parseSync, Visitor } from "oxc-parser";
import { BASE, RULES } from "./rules.mjs";

const SCOPE = "@perfloom/";

/**
 * A line for each import in `directory`'s packages that breaks a rule.
 * @param {string} directory
 */
export function findViolations(directory) {
  return readdirSync(directory).flatMap((name) => {
    const found = name in RULES ? findPackageViolations(name, join(directory, name)) : ["has no import rules"];
    return found.map((violation) => `${name}: ${violation}`);
  });
}

/**
 * @param {string} name
 * @param {string} directory
 */
function findPackageViolations(name, directory) {
  const { imports = [], browser, loads = [] } = RULES[name] ?? {};
  const manifest = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
  const dependencies = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });
  // What a build bundles is a development dependency.
  const declared = [...dependencies, ...Object.keys(manifest.devDependencies ?? {})];
  const graph = buildImportGraph(join(directory, "src"));
  const unused = new Set(dependencies).difference(new Set(loads));
  const found = [];

  for (const [file, specifiers] of graph) {
    const path = relative(directory, file);
    for (const specifier of specifiers.filter((specifier) => !isBuiltin(specifier))) {
      if (specifier.startsWith(".")) {
        if (relative(directory, resolve(dirname(file), specifier)).startsWith("..")) {
          found.push(`${path} reaches outside its package for ${specifier}`);
        }
        continue;
      }
      const imported = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
      const sibling = imported.startsWith(SCOPE) ? imported.slice(SCOPE.length) : undefined;
      unused.delete(imported);
      if (sibling && imports !== "all" && ![...BASE, ...imports].includes(sibling)) {
        found.push(`${path} may not import ${imported}`);
      } else if (!declared.includes(imported)) found.push(`${path} imports ${imported}, which is no dependency`);
    }
  }

  for (const file of browser ? findReachable(graph, join(directory, "src/index.ts")) : []) {
    for (const specifier of graph.get(file) ?? []) {
      if (isBuiltin(specifier) || specifier.endsWith("/node")) {
        found.push(`${relative(directory, file)} brings ${specifier} into a main entry that must run in a browser`);
      }
    }
  }
  for (const cycle of findCycles(graph)) {
    found.push(`has an import cycle: ${cycle.map((file) => relative(directory, file)).join(" -> ")}`);
  }
  found.push(...findForeignTestImports(directory));
  return [...found, ...[...unused].map((dependency) => `does not use its dependency ${dependency}`)];
}

/**
 * Helpers that the tests of several packages use belong in `tools/testing`.
 * @param {string} directory
 */
function findForeignTestImports(directory) {
  const tests = join(directory, "test");
  return [...(existsSync(tests) ? buildImportGraph(tests) : [])].flatMap(([file, specifiers]) =>
    specifiers
      .filter((specifier) => /^(\.\.\/){2,}[\w-]+\/test\//.test(specifier))
      .map((specifier) => `${relative(directory, file)} imports ${specifier}; move that to tools/testing`),
  );
}

/**
 * One cycle for each import that leads back to a file on the current path. Imports of types count too.
 * @param {Map<string, string[]>} graph
 */
function findCycles(graph) {
  /** @type {string[][]} */
  const cycles = [];
  const finished = new Set();
  /** @param {string[]} path @param {string} file */
  const visit = (path, file) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file]);
    if (path.includes(file) || finished.has(file)) return;
    for (const specifier of new Set(graph.get(file))) {
      if (specifier.startsWith(".")) visit([...path, file], resolve(dirname(file), specifier));
    }
    finished.add(file);
  };
  for (const file of graph.keys()) visit([], file);
  return cycles;
}

/**
 * What each source file imports. A package whose file is looked up with `resolve("…")` counts too.
 * @param {string} directory
 */
function buildImportGraph(directory) {
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
  return new Map(
    files.map((file) => {
      const source = readFileSync(join(directory, file), "utf8");
      const imported = listImports(file, source);
      const resolved = source.matchAll(/(?:meta|require|meta\.url\))\.resolve\(\s*"([^"]+)"/g);
      return [join(directory, file), [...imported, ...Array.from(resolved, (match) => String(match[1]))]];
    }),
  );
}

/**
 * @param {string} file
 * @param {string} source
 */
function listImports(file, source) {
  /** @type {string[]} */
  const imported = [];
  /** @param {{ source?: import("oxc-parser").Expression | null }} node */
  const add = ({ source }) => {
    if (source?.type === "Literal") imported.push(String(source.value));
  };
  new Visitor({
    ImportDeclaration: add,
    ImportExpression: add,
    ExportAllDeclaration: add,
    ExportNamedDeclaration: add,
    TSImportType: add,
  }).visit(parseSync(file, source).program);
  return imported;
}

/**
 * @param {Map<string, string[]>} graph
 * @param {string} entry
 */
function findReachable(graph, entry) {
  const files = new Set(existsSync(entry) ? [entry] : []);
  for (const file of files) {
    for (const specifier of graph.get(file) ?? []) {
      if (specifier.startsWith(".")) files.add(resolve(dirname(file), specifier));
    }
  }
  return files;
}
