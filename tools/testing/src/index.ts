export * from "./any-profile.ts";
export * from "./callgrind.ts";
export * from "./profiles.ts";
export * from "./programs.ts";
export * from "./requirements.ts";
export * from "./temporary-directory.ts";
