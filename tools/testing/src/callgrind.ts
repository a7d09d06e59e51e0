export interface CallgrindFunction {
  name: string;
  file: string;
  object: string;
  /** By event. */
  self: number[];
  /** As its readers work it out: the calls to it or, if there are none, its own cost and its calls. */
  inclusive: number[];
  /** Own costs by `file:line`. */
  lines: Map<string, number[]>;
  calls: { callee: CallgrindFunction; file: string; line: number; count: number; cost: number[] }[];
}

/** Reads a callgrind file with absolute `instr line` positions, by the rules of Valgrind's manual. */
export function readCallgrind(text: string): { events: string[]; summary: number[]; functions: CallgrindFunction[] } {
  const field = (name: string) => new RegExp(`^${name}: (.*)$`, "m").exec(text)![1]!.split(" ");
  const events = field("events");
  const zeros = () => events.map(() => 0);
  const add = (sums: number[], cost: number[]) => sums.map((sum, event) => sum + (cost[event] ?? 0));

  const names = new Map<string, string>();
  const expand = (table: string, value: string) => {
    const [, id, name] = /^(\(\d+\))(?: (.+))?$/.exec(value)!;
    if (name) names.set(table + id, name);
    return names.get(table + id)!;
  };
  const functions = new Map<string, CallgrindFunction>();
  const functionOf = (value: string, file: string, object: string) => {
    const name = expand("fn", value);
    const key = [name, file, object].join("\n");
    if (!functions.has(key)) {
      functions.set(key, { name, file, object, self: zeros(), inclusive: zeros(), lines: new Map(), calls: [] });
    }
    return functions.get(key)!;
  };

  let [object, file] = ["???", "???"];
  let current: CallgrindFunction | undefined;
  let call: { object?: string; file?: string; callee?: CallgrindFunction; count?: number } = {};
  for (const line of text.split("\n")) {
    const [, key, value = ""] = /^(\w+)=(.*)$/.exec(line) ?? [];
    if (key === "ob") object = expand("ob", value);
    else if (key === "fl" || key === "fi" || key === "fe") file = expand("fl", value);
    else if (key === "fn") current = functionOf(value, file, object);
    else if (key === "cob") call.object = expand("ob", value);
    else if (key === "cfi") call.file = expand("fl", value);
    else if (key === "cfn") call.callee = functionOf(value, call.file ?? file, call.object ?? object);
    else if (key === "calls") call.count = Number.parseInt(value, 10);
    else if (key === "jfi" || key === "jfn") expand(key === "jfi" ? "fl" : "fn", value);
    else if (line.startsWith("0x") && current) {
      const [, number = 0, ...cost] = line.split(" ").map(Number);
      if (call.callee) current.calls.push({ callee: call.callee, file, line: number, count: call.count ?? 0, cost });
      else if (cost.length > 0) {
        current.self = add(current.self, cost);
        current.lines.set(`${file}:${number}`, add(current.lines.get(`${file}:${number}`) ?? zeros(), cost));
      }
      call = {};
    }
  }

  const all = [...functions.values()];
  const calls = all.flatMap((func) => func.calls);
  for (const { callee, cost } of calls) callee.inclusive = add(callee.inclusive, cost);
  const called = new Set(calls.map(({ callee }) => callee));
  for (const func of all) {
    if (!called.has(func)) func.inclusive = func.calls.reduce((sums, { cost }) => add(sums, cost), func.self);
  }
  return { events, summary: field("summary").map(Number), functions: all };
}
