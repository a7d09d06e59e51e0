import { cliPath, getSharedPath, isMissingPrerequisite, runUnchecked } from "@perfloom/testing";
import { describe, expect, it } from "vitest";

const check = getSharedPath("corpus/check");

describe.skipIf(isMissingPrerequisite("python3", check))("public recordings and jitdumps", () => {
  it("give the counts, periods, build ids, commands and binaries that perf reports", { timeout: 600_000 }, () => {
    const { status, stdout, stderr } = runUnchecked("python3", [check, "--tool", `"${process.execPath}" "${cliPath}"`]);
    expect(stdout + stderr).toMatch(/^[1-9]\d* passed, 0 failed\n$/);
    expect(status).toBe(0);
  });
});
