// The JVM names a hidden class, such as a lambda's, by its address, and JDK 17 by a counter too. Both differ between runs.
import { parseJavaMethod } from "@perfloom/java-demangle";
import type { JitInlining } from "@perfloom/records";
import { HIDDEN_CLASS, hasHiddenClass } from "./names.ts";

/** A lambda's class calls these to convert its arguments and result. */
const BOXING =
  /^Ljava\/lang\/(?:Boolean|Byte|Character|Short|Integer|Long|Float|Double|Number);(?:valueOf|[a-z]+Value)\(/;

interface HiddenClass {
  /** Its name, up to the counter or address. */
  readonly prefix: string;
  /** Ascends in the order of definition. */
  readonly order: number;
  /** A method's name and descriptor; an initializer's only if no other method is known. */
  method: string;
  /** The method that a lambda's class calls. */
  target?: string;
}

/** Gives the hidden classes of one process names that are distinct, and the same in every run. */
export class HiddenClasses {
  readonly #byAddress = new Map<string, HiddenClass>();
  #suffixes: Map<HiddenClass, string> | undefined;

  /** Adds a method of a hidden class. Add all before the first `rename`. */
  addMethod(name: string): HiddenClass | undefined {
    const match = HIDDEN_CLASS.exec(name);
    if (!match) return undefined;
    const [suffix, counter, address] = match;
    const method = name.slice(match.index + suffix.length);
    const hiddenClass = this.#byAddress.getOrInsert(address!, {
      prefix: name.slice(0, match.index),
      order: counter ? Number(counter) : Number.parseInt(address!, 16),
      method,
    });
    if (hiddenClass.method[1] === "<") hiddenClass.method = method;
    return hiddenClass;
  }

  /** A lambda's class calls one method, which shows wherever the compiler inlined it. */
  addInlining({ methods, ranges }: JitInlining): void {
    const classes = methods.map(({ name }) => (hasHiddenClass(name) ? this.addMethod(name) : undefined));
    if (!classes.some(Boolean)) return;
    for (const { frames } of ranges) {
      for (let depth = 1; depth < frames.length; depth++) {
        const caller = classes[frames[depth]!.method];
        if (!caller?.prefix.endsWith("$$Lambda") || caller.target !== undefined) continue;
        const callee = methods[frames[depth - 1]!.method]!.name;
        if (!BOXING.test(callee) && !hasHiddenClass(callee)) caller.target = describeTarget(callee);
      }
    }
  }

  rename(name: string): string {
    const hiddenClass = this.#byAddress.get(HIDDEN_CLASS.exec(name)?.[2] ?? "");
    if (!hiddenClass) return name;
    this.#suffixes ??= this.#assignSuffixes();
    return name.replace(HIDDEN_CLASS, () => this.#suffixes!.get(hiddenClass)!);
  }

  /** Classes that neither their method nor their target tells apart are numbered in the order of definition. */
  #assignSuffixes(): Map<HiddenClass, string> {
    const suffixes = new Map<HiddenClass, string>();
    const counts = new Map<string, number>();
    for (const hiddenClass of [...this.#byAddress.values()].sort((a, b) => a.order - b.order)) {
      const { prefix, method, target = "" } = hiddenClass;
      const key = prefix + target + method;
      const ordinal = (counts.get(key) ?? 0) + 1;
      counts.set(key, ordinal);
      suffixes.set(hiddenClass, ordinal > 1 ? `${target}#${ordinal}` : target);
    }
    return suffixes;
  }
}

/** `$main$0` for the body `lambda$main$0`, and `$String$length` for a method reference. */
function describeTarget(signature: string): string | undefined {
  const method = parseJavaMethod(signature);
  if (!method) return undefined;
  const { className, methodName } = method;
  if (methodName.startsWith("lambda$")) return methodName.slice("lambda".length);
  return `$${className.slice(className.lastIndexOf(".") + 1)}$${methodName.replace("<init>", "new")}`;
}
