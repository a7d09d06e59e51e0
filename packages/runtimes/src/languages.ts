import { isAnonymousName } from "./v8/names.ts";

/** How to recognize a programming language's functions in a profile from any source. */
export interface Language {
  readonly name: string;
  /** Matches the path of a source file. */
  readonly sourceFile: RegExp;
  /** Matches a function's name or linkage name, for profiles without source files. */
  readonly functionName?: RegExp;
  /** Matches its other functions in a profile of names alone, once `functionName` has shown that it is present. */
  readonly impliedName?: RegExp;
  /** The runtimes whose generated code is in this language if it has a source file of no other language. */
  readonly runtimes?: readonly string[];
}

/** A compiler's clone of a C function, or an address in a library. */
const NATIVE_DOTTED_NAME = /\.(cold|isra|part|constprop|llvm|lto_priv|localalias|so)\b|\+0x/;
const NATIVE_SOURCE_FILE = /\.([ch](c|h|pp|xx)?|[sS]|inc|tq)$/;

/** The first match wins. */
export const LANGUAGES: readonly Language[] = [
  {
    name: "js",
    sourceFile: /\.([cm]?[jt]s|[jt]sx|vue|svelte)([?#].*)?$|^(node|ext):/,
    functionName: /^(\(anonymous (?!namespace\))|(JSC?|LazyCompile|Script|Eval):(?!:))/,
    runtimes: ["node", "deno"],
  },
  {
    name: "python",
    sourceFile: /\.py[wx]?$|^<frozen /,
    functionName: /^py::[\w.<>]+($| [(#]|:[^:])/,
    runtimes: ["python"],
  },
  {
    name: "java",
    sourceFile: /\.(java|kts?|scala|groovy|clj)$/,
    // A JVMTI signature, a method with its parameter types, a short name in the class library, and the two forms of
    // async-profiler.
    functionName:
      /^L[^;[]+;[^(]*\(|^[\w$#]+(\.[\w$#<>]+)+\([\w$.,[\] ]*\)$|_\[[ji01]\]$|^java\.[a-z.]+\.[A-Z][\w$]*\.[\w$<>]+$|^([a-z]\w*\/)+[A-Z][\w$]*\.[\w$<>]+$/,
    impliedName: /^[\w$/]+(\.[\w$<>]+)+$/,
    runtimes: ["java"],
  },
  { name: "dotnet", sourceFile: /\.(cs|fs|vb)$/, functionName: / \[[\w.-]+\] [^: ]+::/ },
  { name: "erlang", sourceFile: /\.(erl|hrl|exs?|gleam)$/, functionName: /^\$?(?!global::)[\w.'@]+:[^:].*\/\d+$/ },
  { name: "ruby", sourceFile: /\.rb$/, functionName: /^\[JIT\] .*@.*:\d+$/ },
  { name: "php", sourceFile: /\.php$/, functionName: /^(JIT\$(?!\$)|TRACE-\d+\$)/ },
  { name: "julia", sourceFile: /\.jl$/, functionName: /^(julia|japi\d)_.+_\d+$/ },
  { name: "lua", sourceFile: /\.lua$/, functionName: /^(TRACE(_\d+)?::|\(trace ).*:\d+\)?$/, runtimes: ["luajit"] },
  {
    name: "go",
    sourceFile: /\.go$/,
    functionName: /^(runtime|main)\.[a-zA-Z(](?!(old|sra|art|onstprop)\b)/,
    impliedName: /^[\w.~%/-]+\.[a-zA-Z_(]/,
  },
  { name: "rust", sourceFile: /\.rs$/, functionName: /^_R[CIMNXY]|^_ZN.*17h[0-9a-f]{16}E/ },
];

export interface FunctionDescription {
  readonly name: string;
  readonly linkageName: string;
  readonly file?: string;
  /** The runtime that generated its code. */
  readonly runtime?: string;
}

/** Undefined for C, C++, a runtime's stubs and unnamed code. */
export function findLanguage({ name, linkageName, file, runtime }: FunctionDescription): Language | undefined {
  if (!linkageName) return undefined;
  const hasName = ({ functionName }: Language) => functionName?.test(name) || functionName?.test(linkageName);
  if (!file) return LANGUAGES.find(hasName);
  return (
    LANGUAGES.find(({ sourceFile }) => sourceFile.test(file)) ??
    (NATIVE_SOURCE_FILE.test(file)
      ? undefined
      : (LANGUAGES.find(({ runtimes }) => runtimes?.includes(runtime ?? "")) ?? LANGUAGES.find(hasName)))
  );
}

/**
 * The language of each of `names`, which are all that a profile such as folded stacks has. perfloom's names of
 * anonymous JavaScript functions do not count: the named ones, which look like C functions, would be missed.
 */
export function findLanguagesByName(names: readonly string[]): (Language | undefined)[] {
  const languages = names.map((name) =>
    isAnonymousName(name) ? undefined : findLanguage({ name, linkageName: name }),
  );
  const present = LANGUAGES.filter((language) => languages.includes(language));
  return names.map(
    (name, index) =>
      languages[index] ??
      (NATIVE_DOTTED_NAME.test(name) ? undefined : present.find(({ impliedName }) => impliedName?.test(name))),
  );
}
