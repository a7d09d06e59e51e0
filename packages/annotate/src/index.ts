export { applyCosts } from "./costs.ts";
export type * from "./types.ts";
