// The thread that decompresses zstd for all recordings. Each file gets a port of its own.
import { type MessagePort, parentPort } from "node:worker_threads";
import { Decompressor } from "../zstd/decompressor.ts";
import { type DecompressorSettings, getTransferList, type Request } from "../zstd/messages.ts";
import { loadLibzstd } from "../zstd/zstd-stream.ts";

// zstddec reads its WebAssembly from a data: URL if it can, and Node's fetch takes longer to load than this thread.
Reflect.deleteProperty(globalThis, "fetch");
const loading = loadLibzstd();

parentPort!.on("message", async ({ port, settings }: { port: MessagePort; settings: DecompressorSettings }) => {
  const zstd = await loading;
  const decompressor = new Decompressor(zstd, settings, (reply) => port.postMessage(reply, getTransferList(reply)));
  port.on("message", (request: Request) => decompressor.handle(request));
  port.on("close", () => decompressor.close());
});
