import { MessageChannel, Worker } from "node:worker_threads";
import { DECOMPRESS_WORKER_URL } from "../decompress-worker-url.ts";
import { type DecompressorLink, type DecompressorSettings, getTransferList, Mailbox } from "../zstd/messages.ts";

let worker: Worker | undefined;
/** How many readers wait for it. */
let waiting = 0;
const mailboxes = new Set<Mailbox>();

function startWorker(): Worker {
  // The program's own flags, such as --input-type or --import, are not meant for this file.
  const started = new Worker(DECOMPRESS_WORKER_URL, { execArgv: [] });
  started.on("error", (error: Error) => {
    worker = undefined;
    for (const mailbox of mailboxes) mailbox.put(error);
  });
  started.unref();
  return started;
}

/** A decompressor on another thread, which keeps the process alive only while it is waited for. */
export function linkToThread(settings: DecompressorSettings): DecompressorLink {
  worker ??= startWorker();
  const thread = worker;
  const { port1: port, port2 } = new MessageChannel();
  thread.postMessage({ port: port2, settings }, [port2]);
  const mailbox = new Mailbox();
  mailboxes.add(mailbox);
  port.on("message", (reply) => mailbox.put(reply)).unref();
  return {
    send: (request) => port.postMessage(request, getTransferList(request)),
    async receive() {
      if (waiting++ === 0) thread.ref();
      try {
        return await mailbox.take();
      } finally {
        if (--waiting === 0) thread.unref();
      }
    },
    close() {
      mailboxes.delete(mailbox);
      mailbox.put({ kind: "end" });
      port.close();
    },
  };
}
