export { demangle, demangleAll } from "./demangle.ts";
export { prefetch, type SymbolizeOptions, symbolize } from "./symbolize.ts";
export { SymbolizeWorkers } from "./workers/symbolize-workers.ts";
