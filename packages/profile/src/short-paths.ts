const MAX_COMPONENT_COUNT = 64;

/** Returns a function that gives the fewest trailing components of a path that tell it from the other `paths`. */
export function createPathShortener(paths: Iterable<string | undefined>): (path: string) => string {
  const listSuffixes = (path: string) => {
    const components = path.split("/").slice(-MAX_COMPONENT_COUNT);
    return components.map((_, index) => components.slice(-index - 1).join("/"));
  };
  const getBaseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
  const byBaseName = Map.groupBy(
    new Set(paths).values().filter((path) => path !== undefined),
    getBaseName,
  );
  const suffixCounts = new Map<string, Map<string, number>>();
  return (path) => {
    const counts = suffixCounts.getOrInsertComputed(getBaseName(path), (name) => {
      const counts = new Map<string, number>();
      for (const suffix of byBaseName.get(name)?.flatMap(listSuffixes) ?? [])
        counts.set(suffix, (counts.get(suffix) ?? 0) + 1);
      return counts;
    });
    return listSuffixes(path).find((suffix) => (counts.get(suffix) ?? 0) <= 1) ?? path;
  };
}
