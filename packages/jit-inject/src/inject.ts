import { mkdtempSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError, registerTemporaryPath } from "@perfloom/bytes/node";
import type { Recording } from "@perfloom/perf-format";
import { openPerfData, writePerfData } from "@perfloom/perf-format/node";
import { type BuildIdEntry, CpuMode, SampleField } from "@perfloom/records";
import { createJitImage } from "./image.ts";
import { ImageDirectory } from "./image-directory.ts";
import { type Output, writeRecording } from "./output.ts";
import { getSampledPlacements, type SampledPlacement } from "./placements.ts";
import { type ImageMapping, rewrite } from "./rewrite.ts";
import { type DumpFinder, Survey } from "./survey.ts";

export interface InjectOptions {
  /** Where the dumps come from, such as `localBinaries()`. */
  readonly binaries: DumpFinder;
  /** Where the images go; by default the output's path and `.images`. The new recording holds their absolute paths. */
  readonly imageFolder?: string;
}

export interface Injection {
  /** How many dumps the recording announces. */
  readonly dumps: number;
  readonly images: number;
  readonly imageFolder: string;
  /** A line for each thing that could not be read or used. */
  readonly problems: readonly string[];
}

/** The event loop runs after this many images, so that signals are handled. */
const IMAGES_PER_YIELD = 1024;

/** Writes a copy of a recording in which each sampled JIT function is an ELF file that stock perf can read. */
export async function injectJit(recording: Recording, output: Output, options: InjectOptions): Promise<Injection> {
  checkOutputIsNotInput(recording, output);
  if (!recording.seekable) return injectFromStream(recording, output, options);
  const { binaries, imageFolder = `${typeof output === "string" ? output : "perf.data"}.images` } = options;
  const directory = new ImageDirectory(imageFolder);

  const survey = await new Survey(recording, binaries).run();
  const { header } = recording;
  const problems = [...recording.damage.map(({ message }) => message), ...survey.problems];
  const hasStackDumps = header.events.some(({ attr }) => attr.sampleType & SampleField.STACK_USER);
  try {
    const { mappings, buildIds } = await writeImages(survey, hasStackDumps, directory);
    const changes = { mappings, markers: survey.dumps.map(({ marker }) => marker), jitPids: survey.pids };
    // The reader of a pipe looks for the images at once.
    if (typeof output !== "string") directory.commit();
    await writeRecording(output, { ...header, buildIds: [...header.buildIds, ...buildIds] }, async function* (writer) {
      yield* rewrite(recording, writer, changes);
      directory.commit();
    });
    return { dumps: survey.markerCount, images: buildIds.length, imageFolder: directory.path, problems };
  } finally {
    directory.discard();
  }
}

async function writeImages({ dumps, pids }: Survey, withCfi: boolean, directory: ImageDirectory) {
  const mappings: ImageMapping[] = [];
  const buildIds: BuildIdEntry[] = [];
  for (const sampled of dumps) {
    const { marker, dump } = sampled;
    const placements = getSampledPlacements(sampled, pids, withCfi);
    const paths = new Map<SampledPlacement, string>();
    let image: { load: number; path: string } | undefined;
    // In file order, which reads fastest.
    for (const placement of placements.toSorted((a, b) => a.load - b.load)) {
      const { load } = placement;
      // perf's unwinder takes a file to lie at one address, so code that has moved needs a copy.
      if (image?.load !== load || withCfi) {
        const { bytes, buildId, codeIndex } = createJitImage(dump, load);
        image = { load, path: directory.add(marker.pid, codeIndex, bytes) };
        buildIds.push({ id: buildId, path: image.path, pid: -1, cpuMode: CpuMode.USER });
        if (buildIds.length % IMAGES_PER_YIELD === 0) await setImmediate();
      }
      paths.set(placement, image.path);
    }
    for (const placement of placements) mappings.push({ ...placement, path: paths.get(placement)! });
  }
  return { mappings: mappings.sort((a, b) => a.time - b.time), buildIds };
}

/** Which code was sampled is known only at the end, so a stream is saved and read again. */
async function injectFromStream(stream: Recording, output: Output, options: InjectOptions): Promise<Injection> {
  let directory: string;
  try {
    directory = mkdtempSync(join(tmpdir(), "perfloom-"));
  } catch (error) {
    throw createFileError(error, "write", tmpdir());
  }
  const remove = registerTemporaryPath(directory);
  try {
    const path = join(directory, "perf.data");
    await writePerfData(path, stream.records({ order: "file", joinCallchains: false }));
    const saved = await openPerfData(path);
    const injection = await injectJit(saved, output, options).finally(() => saved.close());
    return { ...injection, problems: [...stream.damage.map(({ message }) => message), ...injection.problems] };
  } finally {
    remove();
  }
}

function checkOutputIsNotInput({ file }: Recording, output: Output): void {
  if (typeof output !== "string" || file?.path === undefined) return;
  const [source, target] = [file.path, output].map((path) => statSync(path, { throwIfNoEntry: false }));
  if (target && source?.dev === target.dev && source.ino === target.ino) {
    throw new PerfloomError("output-is-input", `cannot write ${output}: it is the input; choose another name`);
  }
}
