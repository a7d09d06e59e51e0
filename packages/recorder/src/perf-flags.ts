/** Those of `perf record`'s one-letter flags that take no value, and so can be joined as in `-ag`. */
const SWITCHES = "abBdgiNnPqRsTvW";

/** Whether `perfArgs` contains one of `flags`, each written as `-c` or `--count`. */
export function hasPerfFlag(perfArgs: readonly string[], ...flags: string[]): boolean {
  return flags.some((flag) => {
    const pattern = new RegExp(flag.startsWith("--") ? `^${flag}(=|$)` : `^-[${SWITCHES}]*${flag[1]}`);
    return perfArgs.some((arg) => pattern.test(arg));
  });
}
