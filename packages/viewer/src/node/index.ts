export { createCodeSource } from "./code-source.ts";
export { serveFirefox } from "./firefox.ts";
export type { Server, ServerOptions } from "./server.ts";
export { serveComparison, serveProfile } from "./viewer.ts";
