import { demangleJava } from "@perfloom/java-demangle";
import type { JitInlining } from "@perfloom/records";
import type { CodeList } from "../code-list.ts";
import type { FrameResolver } from "../jit-compiler.ts";
import { LineTableFrames } from "../line-table-frames.ts";
import { HiddenClasses } from "./hidden-classes.ts";
import { hasHiddenClass } from "./names.ts";

export const resolveJvmFrames: FrameResolver = async (sampled, { code }) => {
  // A signature names one method, whatever file its tables give.
  const resolver = new LineTableFrames((linkageName) => linkageName);
  const inlinings: JitInlining[] = [];
  const frames = sampled.map(({ func, load, offsets }) => {
    const lines = load === undefined ? undefined : code.getLines?.(load);
    const inlining = lines?.inlining();
    if (inlining?.methods.some(({ name }) => hasHiddenClass(name))) inlinings.push(inlining);
    return resolver.resolveOffsets(func, lines, inlining, offsets);
  });

  let classes: HiddenClasses | undefined;
  for (const func of resolver.listFunctions()) {
    if (hasHiddenClass(func.linkageName)) {
      classes ??= indexHiddenClasses(code, inlinings);
      func.linkageName = classes.rename(func.linkageName);
    }
    func.name = demangleJava(func.linkageName);
  }
  return { frames, problems: [] };
};

/** Code that was not sampled counts too, so that names do not depend on which was. */
function indexHiddenClasses(code: CodeList, sampledInlinings: readonly JitInlining[]): HiddenClasses {
  const classes = new HiddenClasses();
  for (let index = 0; index < code.length; index++) {
    if (!classes.addMethod(code.getName(index))) continue;
    const inlining = code.getLines?.(index)?.inlining();
    if (inlining) classes.addInlining(inlining);
  }
  for (const inlining of sampledInlinings) classes.addInlining(inlining);
  return classes;
}
