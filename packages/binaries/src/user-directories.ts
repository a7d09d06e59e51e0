import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** In a container, a user may have no home at all. */
export function getHomeDirectory(): string {
  try {
    return homedir() || "/";
  } catch {
    return "/";
  }
}

/** The XDG specification has a relative path in `XDG_CACHE_HOME` ignored. */
export function getCacheHome(): string {
  const { XDG_CACHE_HOME } = process.env;
  return XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(getHomeDirectory(), ".cache");
}
