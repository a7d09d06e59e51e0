import { type JavaMethod, type JavaType, parseJavaMethod } from "./parse.ts";

export interface DemangleOptions {
  /** Start with the return type. Off by default. */
  returnType?: boolean;
}

/**
 * `Ljava/lang/String;charAt(I)C` becomes `java.lang.String.charAt(int)`.
 * Anything that is not a whole, valid method signature comes back unchanged.
 */
export function demangleJava(name: string, options?: DemangleOptions): string {
  const method = parseJavaMethod(name);
  return method ? formatJavaMethod(method, options) : name;
}

/** The text that `demangleJava` gives, from the parts. */
export function formatJavaMethod(method: JavaMethod, { returnType = false }: DemangleOptions = {}): string {
  const call = `${method.className}.${method.methodName}(${method.parameters.map(formatType).join(", ")})`;
  return returnType ? `${formatType(method.returnType)} ${call}` : call;
}

function formatType({ name, dimensions }: JavaType): string {
  return name + "[]".repeat(dimensions);
}
