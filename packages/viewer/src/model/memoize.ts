/** Calls `compute` again only when an argument is not the one of the last call. */
export function memoize<Args extends unknown[], Result>(compute: (...args: Args) => Result): (...args: Args) => Result {
  let last: { args: Args; result: Result } | undefined;
  return (...args) => {
    if (!last || args.some((arg, index) => !Object.is(arg, last!.args[index])))
      last = { args, result: compute(...args) };
    return last.result;
  };
}
