import { existsSync } from "node:fs";
import { openRegularFile } from "@perfloom/bytes/node";
import { ElfFile } from "@perfloom/elf";
import { createTemporaryDirectory, getSharedPath, run, shell } from "./index.ts";

export const PROGRAM_NEEDS = [
  "g++",
  "clang++",
  "rustc",
  "python3",
  "llvm-symbolizer",
  "llvm-objcopy",
  getSharedPath("workloads"),
];

const RUST = `
use std::collections::{BTreeMap, HashMap};

fn main() {
    let (mut counts, mut places) = (HashMap::new(), BTreeMap::new());
    for (index, word) in std::env::args().enumerate() {
        *counts.entry(word.to_lowercase()).or_insert(0) += 1;
        places.insert(index, word);
    }
    let mut sorted: Vec<_> = counts.into_iter().collect();
    sorted.sort();
    println!("{sorted:?} {places:?}");
}
`;

function build(command: string): string {
  const directory = createTemporaryDirectory({ "app.rs": RUST });
  shell(`${command} -o app`, directory);
  return `${directory}/app`;
}

/** The library of `python3` if it has debug information, or else Debian's debug build. */
function libpython(): string {
  const script = "import sysconfig; print(*sysconfig.get_config_vars('LIBDIR', 'INSTSONAME'), sep='/')";
  const own = run("python3", ["-c", script]).trim();
  const hasDwarf = existsSync(own) && new ElfFile(openRegularFile(own)).section(".debug_info");
  return hasDwarf ? own : "/usr/lib/x86_64-linux-gnu/libpython3.11d.so.1.0";
}

const mix = (compiler: string) => build(`${compiler} -O2 -g -pthread ${getSharedPath("workloads/mix.cpp")}`);

/** Real programs with debug information. Each function builds or finds one, and returns its path. */
export const PROGRAMS: Record<string, () => string> = {
  "mix by g++": () => mix("g++"),
  "mix by clang++": () => mix("clang++"),
  "a Rust program": () => build("rustc -O -g app.rs"),
  libpython,
  libc: () => run("realpath", [run("g++", ["-print-file-name=libc.so.6"]).trim()]).trim(),
};
