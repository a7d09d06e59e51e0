import { orError } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { ElfFile } from "@perfloom/elf";
import type { RuntimeRecorder } from "../launch/runtime-recorder.ts";

/** Sections that Go's linker writes and `strip` keeps. */
const GO_SECTIONS = [".go.buildinfo", ".note.go.buildid", ".gopclntab"];

export const goRecorder: RuntimeRecorder = {
  name: "go",

  matchesExecutable(path) {
    const hasGoSection = orError(() => {
      const elf = new ElfFile(openRegularFile(path));
      return GO_SECTIONS.some((name) => elf.section(name));
    });
    return hasGoSection === true;
  },

  // Frame pointers follow a switch between a goroutine's stack and the system stack; a stack dump holds only one.
  hasFramePointers: () => process.arch === "x64" || process.arch === "arm64",
};
