import type { RankedEvent, Summary } from "@perfloom/profile";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  perfloom,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";

const APP_C = `#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
static char buffer[1 << 20];
void write_large(int file) { for (int i = 0; i < 4; i++) write(file, buffer, sizeof buffer); }
void write_small(int file) { for (int i = 0; i < 500; i++) write(file, buffer, 16); }
void call_others(void) {
  int numbers[] = { SYS_getppid, SYS_getppid, SYS_getppid, SYS_getsid, SYS_getsid, SYS_getpgid, SYS_sched_yield };
  for (int i = 0; i < 7; i++) syscall(numbers[i], 0);
}
int main(void) {
  int file = open("/dev/null", O_WRONLY);
  write_large(file);
  write_small(file);
  call_others();
}
`;
const CALLS = ["sched_yield", "getsid", "write", "getppid", "getpgid"];

describe.skipIf(isMissingPrerequisite("perf", "cc") || process.getuid?.() !== 0)("tracepoints", () => {
  const cwd = createTemporaryDirectory({ "app.c": APP_C });
  const report = <Result = Summary>(...args: string[]): Result =>
    JSON.parse(perfloom(["report", "--json", ...args], { cwd }).stdout);
  beforeAll(() => {
    const events = CALLS.map((name) => `syscalls:sys_enter_${name}`).join();
    shell(`cc -g app.c -o app && perf record -N --no-bpf-event -m 8M -e ${events} --call-graph dwarf,1024 ./app`, cwd);
  });

  test("--weight makes a field the cost", () => {
    const { events } = report("--weight", "count");
    expect(events).toMatchObject([{ name: "syscalls:sys_enter_write", samples: 504, period: 4 * 2 ** 20 + 8000 }]);
    const totals = Object.fromEntries(events[0]!.rows.map(({ name, total }) => [name, total]));
    expect(totals).toMatchObject({ write_large: 4 * 2 ** 20, write_small: 8000 });
  });

  test("--by field:NAME groups by its values", () => {
    expect(report("--by", "field:count").events[0]!.rows).toMatchObject([
      { name: "16", samples: 500, self: 500 },
      { name: "1048576", samples: 4, self: 4 },
    ]);
    expect(report("--by", "field:count", "--weight", "count").events[0]!.rows[0]).toMatchObject({ self: 4 * 2 ** 20 });
  });

  test("a field that is missing, or a saved profile, is an error that says so", () => {
    perfloom(["convert", "-o", "saved.perfloom"], { cwd });
    const getError = (...args: string[]) =>
      runUnchecked(process.execPath, [cliPath, "report", ...args], { cwd }).stderr;
    expect(getError("--weight", "size")).toMatch(/no selected event has the numeric field "size"; choose from .*count/);
    expect(getError("saved.perfloom", "--weight", "count")).toContain("does not hold the fields of its samples");
  });

  test("--event takes short names and globs", () => {
    const listEvents = (pattern: string) => report("--event", pattern).events.map(({ name }) => name.slice(19));
    expect(listEvents("sys_enter_write")).toEqual(["write"]);
    expect(listEvents("*getp*")).toEqual(["getppid", "getpgid"]);
  });

  test("many tracepoints get one ranking", () => {
    expect(report<{ events: RankedEvent[] }>("--by", "event").events.slice(0, 3)).toMatchObject([
      { name: "syscalls:sys_enter_write", period: 504, site: { function: "write_small", line: 6, period: 500 } },
      { name: "syscalls:sys_enter_getppid", period: 3 },
      { name: "syscalls:sys_enter_getsid", period: 2 },
    ]);
    expect(perfloom(["report"], { cwd }).stdout).toMatch(/^5 events;.*sys_enter_write +write_small \(app.c:6\)/s);
  });
});
