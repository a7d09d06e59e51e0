import type { StoredProfile } from "./stored-profile.ts";

export type Upgrader = (stored: StoredProfile) => StoredProfile;

/**
 * Entry `n` turns version `n + 1` into version `n + 2`. Any change of what a file holds adds one, and a fixture of
 * the new version under `test/fixtures`. A released upgrader never changes.
 */
const UPGRADERS: readonly Upgrader[] = [];

/** The version of the `.perfloom` files that are written. Every earlier one is read too. */
export const FORMAT_VERSION = UPGRADERS.length + 1;

export function upgradeProfile(stored: StoredProfile, version: number, upgraders = UPGRADERS): StoredProfile {
  return upgraders.slice(version - 1).reduce((older, upgrade) => upgrade(older), stored);
}
