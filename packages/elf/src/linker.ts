import { decodeText, readAll } from "@perfloom/bytes";
import type { ElfFile } from "./elf-file.ts";

const MAX_COMMENT_SIZE = 2 ** 20;

/** Whether gold, lld, mold, wild or BOLT wrote the file. They have identical code folding, and GNU ld has not. */
export function hasFoldingLinker(elf: ElfFile): boolean {
  if (elf.section(".note.gnu.gold-version") || elf.section(".note.bolt_info")) return true;
  const comment = elf.section(".comment");
  if (!comment || comment.size > MAX_COMMENT_SIZE) return false;
  const text = elf.salvage("section .comment", () => decodeText(readAll(elf.contents(comment))));
  return /Linker: |mold \d/.test(text ?? "");
}
