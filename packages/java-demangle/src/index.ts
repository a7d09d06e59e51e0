export { type DemangleOptions, demangleJava, formatJavaMethod } from "./format.ts";
export { type JavaMethod, type JavaType, parseJavaMethod } from "./parse.ts";
