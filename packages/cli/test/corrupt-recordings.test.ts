import {
  cliPath,
  createTemporaryDirectory,
  getSharedPath,
  isMissingPrerequisite,
  runUnchecked,
} from "@perfloom/testing";
import { beforeAll, describe, expect, it } from "vitest";

const script = getSharedPath("stress/damage");

describe.skipIf(isMissingPrerequisite("python3", "cc", "perf", script))("drifted, corrupt and junk recordings", () => {
  let recordings: string;
  beforeAll(() => {
    recordings = createTemporaryDirectory();
  });

  it.each(["same", "salvage", "survive"])("pass the group %s", { timeout: 600_000 }, (group) => {
    const tool = `"${process.execPath}" "${cliPath}"`;
    const { status, stdout, stderr } = runUnchecked("python3", [
      script,
      "--tool",
      tool,
      "--only",
      group,
      "--keep",
      recordings,
    ]);
    expect(stdout, stderr).toMatch(new RegExp(`^${group} ([1-9]\\d*)/\\1\n$`));
    expect(status).toBe(0);
  });
});
