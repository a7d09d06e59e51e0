import { createJitFunction, type JitFunction } from "../jit-function.ts";

const ASSEMBLY = / \[[\w.-]+\] /;
const TIER = /\[\w+\]$/;

/** Parses `int64 [App] App::Spin(int32)[OptimizedTier1]`: a return type, an assembly, a method and a tier. */
export function parseDotnetName(codeName: string): JitFunction | undefined {
  const assembly = ASSEMBLY.exec(codeName);
  if (!assembly) return undefined;
  const id = codeName.replace(TIER, "");
  const method = id.slice(assembly.index + assembly[0].length);
  if (!method.includes("::") || !method.endsWith(")")) return undefined;
  return createJitFunction("dotnet", id, method.replace(/\b(class|valuetype) (\[[\w.-]+\])?/g, ""));
}
