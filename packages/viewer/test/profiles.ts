import { TimelineBuilder } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { createProfile } from "@perfloom/testing";
import type { CodeSource } from "../src/index.ts";

/** Gives the samples times 1 ms apart, in the order of their rows. */
function addSequentialTimeline(profile: Profile): Profile {
  const { samples } = profile;
  const timeline = new TimelineBuilder();
  for (let row = 0, time = 0; row < samples.length; row++) {
    for (let index = 0; index < samples.count[row]!; index++, time += 1e6) {
      timeline.add(time, 0, samples.period[row]! / samples.count[row]!, row);
    }
  }
  return { ...profile, timeline: timeline.finish() };
}

export const PROFILE = addSequentialTimeline(
  createProfile(`
    main@/src/main.c:10;parse@/src/parse.c:2;+peek@/src/lex.h:3 300
    main@/src/main.c:10;parse@/src/parse.c:3;/lib/libc.so.6!memcpy 200
    main@/src/main.c:11;emit;/lib/libc.so.6!memcpy 100
    main@/src/main.c:11;emit;[kernel.kallsyms]!sys_write 150
    thread=worker run;/tmp/jit-1.dump!render 250
    event=page-faults main@/src/main.c:11;emit 30`),
);

export const FLAME_ROWS = [
  "all 100%",
  "main 75%, run 25%",
  "parse 50%, emit 25%, render 25%",
  "peek 30%, memcpy 20%, sys_write 15%, memcpy 10%",
];

/** The source of `parse`. */
export const CODE: CodeSource = {
  readSource: async () => ({ text: "void parse(void) {\n\tpeek();\n\tmemcpy(a, b, n);\n}\n" }),
  disassemble: async () => ({ problem: "none" }),
};
