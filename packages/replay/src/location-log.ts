import { ProfileBuilder } from "@perfloom/profile";

/** Parallel arrays. `binary` holds rows of the profile's binaries. */
export interface NewLocations {
  readonly binary: ArrayLike<number>;
  readonly offset: ArrayLike<number>;
}

/** A builder that lists the locations that are added to it. */
export class LocationLoggingBuilder extends ProfileBuilder {
  #added = { binary: [] as number[], offset: [] as number[] };
  #lastRow = -1;

  override location(binary: number, offset: number, address?: number, frame?: number): number {
    const row = super.location(binary, offset, address, frame);
    if (row > this.#lastRow) {
      this.#lastRow = row;
      this.#added.binary.push(binary);
      this.#added.offset.push(offset);
    }
    return row;
  }

  /** Those that were added since the last call. */
  takeNewLocations(): NewLocations {
    const added = this.#added;
    this.#added = { binary: [], offset: [] };
    return added;
  }
}
