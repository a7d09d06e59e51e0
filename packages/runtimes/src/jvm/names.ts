/** How JVMTI agents start a method's name: `Ljava/lang/String;charAt(I)C`. */
const SIGNATURE = /^L[^;[]+;[^(]*\(/;
/** JVMTI writes `app/Main$$Lambda$14.0x0000000800c01000;`, and `jcmd` writes `app.Main$$Lambda$14/0x0000000800c01000.`. */
export const HIDDEN_CLASS = /(?:(?<=\$\$Lambda)\$(\d+))?[./]0x([\da-f]{8,16})(?=[;.])/;

export function hasHiddenClass(name: string): boolean {
  return name.includes("0x") && HIDDEN_CLASS.test(name);
}

export function isJavaMethod(name: string): boolean {
  return SIGNATURE.test(name) || hasHiddenClass(name);
}
