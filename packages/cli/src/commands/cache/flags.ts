export interface CacheFlags {
  json?: boolean;
}

export type CacheAction = "show" | "clear";
