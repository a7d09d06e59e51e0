export { CallFrames } from "./call-frames.ts";
export type { FrameExpression, FrameState } from "./expression.ts";
export type * from "./types.ts";
