/** The type of a parameter or result. */
export interface JavaType {
  /** A keyword such as `int` or `void`, or a class name such as `java.util.Map$Entry`. */
  name: string;
  /** How many pairs of brackets follow the name. */
  dimensions: number;
}

export interface JavaMethod {
  /** With its package, and `$` before an inner class. A hidden class keeps its `.0x…` suffix. */
  className: string;
  /** `<init>` for a constructor and `<clinit>` for a static initializer. */
  methodName: string;
  parameters: JavaType[];
  returnType: JavaType;
}

const PRIMITIVES: Record<string, string> = {
  B: "byte",
  C: "char",
  D: "double",
  F: "float",
  I: "int",
  J: "long",
  S: "short",
  Z: "boolean",
};

// A class file holds a class name, a method name and a descriptor of at most 65,535 bytes each.
const MAX_LENGTH = 3 * 0xffff + "L;".length;

// The grammar is that of the JVM specification, 4.2 and 4.3. JVMTI adds a dot before a hidden class's suffix.
const CLASS = "L[^;[/.]+(?:[/.][^;[/.]+)*;";
const FIELD_TYPE = String.raw`\[{0,255}(?:[BCDFIJSZ]|${CLASS})`;
const EACH_TYPE = new RegExp(FIELD_TYPE, "g");
const DESCRIPTOR = new RegExp(String.raw`\(((?:${FIELD_TYPE}){0,255})\)(V|${FIELD_TYPE})$`, "y");
const OWNER = new RegExp(`^${CLASS}`);
const METHOD_NAME = /^(?:<init>|<clinit>|[^.;[/<>]+)$/;

/** Kotlin and other languages put parentheses in method names, so the first need not open the descriptor. */
const MAX_PARENTHESES_IN_NAME = 64;

/**
 * Splits a class signature, method name and descriptor, written end to end as JVMTI agents do:
 * `Ljava/lang/String;charAt(I)C`. Anything else gives `undefined`.
 */
export function parseJavaMethod(signature: string): JavaMethod | undefined {
  if (!signature.startsWith("L") || signature.length > MAX_LENGTH) return undefined;
  const owner = OWNER.exec(signature)?.[0];
  if (!owner) return undefined;

  let open = owner.length;
  for (let skipped = 0; skipped <= MAX_PARENTHESES_IN_NAME; skipped++) {
    open = signature.indexOf("(", open + 1);
    if (open < 0) break;
    DESCRIPTOR.lastIndex = open;
    const descriptor = DESCRIPTOR.exec(signature);
    if (!descriptor) continue;
    const methodName = signature.slice(owner.length, open);
    if (!METHOD_NAME.test(methodName)) break;
    return {
      className: parseClassName(owner),
      methodName,
      parameters: (descriptor[1]!.match(EACH_TYPE) ?? []).map(parseType),
      returnType: parseType(descriptor[2]!),
    };
  }
  return undefined;
}

function parseClassName(signature: string): string {
  return signature.slice(1, -1).replaceAll("/", ".");
}

function parseType(descriptor: string): JavaType {
  const dimensions = descriptor.lastIndexOf("[") + 1;
  const element = descriptor.slice(dimensions);
  if (element === "V") return { name: "void", dimensions };
  return { name: element.length === 1 ? PRIMITIVES[element]! : parseClassName(element), dimensions };
}
