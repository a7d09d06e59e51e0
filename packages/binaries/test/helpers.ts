import { statSync } from "node:fs";
import { hostname, release } from "node:os";
import { join } from "node:path";
import { type Image, isProblem, type LocalBinariesOptions, localBinaries, type Problem } from "@perfloom/binaries";
import { decodeText, readAll } from "@perfloom/bytes";
import type { Binary, Origin } from "@perfloom/records";
import { createTemporaryDirectory, run, shell } from "@perfloom/testing";

export const ID = "00112233445566778899aabbccddeeff01234567";
export const OTHER_ID = "ffeeddccbbaa99887766554433221100fedcba98";

export const SOURCE = `
struct shared_type { long first_member, second_member, third_member; } value;
__attribute__((noinline)) static int work(int x) { return x * value.first_member; }
int main(int argc, char **argv) { return work(argc) + 1; }
`;

export interface Built {
  readonly directory: string;
  readonly path: string;
  /** The file offset of the local function `work`. */
  readonly offset: number;
}

/** Builds `app`, with `ID`, and then runs a script beside it. */
export function buildApp(script = "", flags = `-Wl,--build-id=0x${ID}`): Built {
  const directory = createTemporaryDirectory({ "app.c": SOURCE });
  const listing = shell(`gcc -O1 -g ${flags} app.c -o app; objdump -F --disassemble=work app`, directory);
  const offset = Number(/<work> \(File Offset: (\w+)\)/.exec(listing)![1]);
  if (script) shell(script, directory);
  return { directory, path: join(directory, "app"), offset };
}

export function createOrigin(): Origin {
  return { hostname: hostname(), osRelease: release(), writtenAt: Date.now() + 1 };
}

/** The binary as perf would record it now, with no build id. */
export function createMappedBinary(path: string): Binary {
  const inode = { major: 0, minor: 1, number: statSync(path).ino };
  return { kind: "elf", path, inode, mappedAt: Number(process.hrtime.bigint()), origin: createOrigin() };
}

/** Looks with no help from this user's caches. */
export function find(binary: Partial<Binary>, options: LocalBinariesOptions = {}): Promise<Image | Problem> {
  const binaries = localBinaries({ perfCache: "/nonexistent", debuginfodCache: "/nonexistent", ...options });
  return binaries.image({ kind: "elf", path: "/nonexistent/app", ...binary });
}

export async function mustFind(...search: Parameters<typeof find>): Promise<Image> {
  const image = await find(...search);
  if (isProblem(image)) throw new Error(`${image.problem}: ${image.detail}`);
  return image;
}

export async function findNameAt(image: Image, offset: number): Promise<string | undefined> {
  const address = image.addressOf(offset);
  return address === undefined ? undefined : (await image.symbols()).at(address)?.name;
}

export async function readDebugStrings(image: Image): Promise<string> {
  const strings = (await image.debugSections())?.section("str");
  return strings ? decodeText(readAll(strings)) : "";
}

export function readIdWithReadelf(path: string): string {
  return /Build ID: (\w+)/.exec(run("readelf", ["-n", "-wN", path]))![1]!;
}
