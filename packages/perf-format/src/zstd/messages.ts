// What a reader and its decompressor tell each other. They may be on different threads.

export type Request =
  /** Whole records, some of them compressed. Only at the end of a file may the last one be truncated. */
  | { kind: "input"; bytes: Uint8Array<ArrayBuffer> }
  | { kind: "end" }
  /** One more `records` reply may be sent. `spare` is a buffer to use for it. */
  | { kind: "credit"; spare?: ArrayBuffer };

export type Reply =
  /** Whole records, none of them compressed. */
  | { kind: "records"; bytes: Uint8Array<ArrayBuffer> }
  /** One input is used up. */
  | { kind: "consumed" }
  | { kind: "end"; parseError?: { code: string; cause: string } };

export interface DecompressorSettings {
  littleEndian: boolean;
  /** The size of the buffers for replies. */
  bufferSize: number;
}

/** A reader's connection to its decompressor. */
export interface DecompressorLink {
  send(request: Request): void;
  receive(): Promise<Reply>;
  close(): void;
}

/** The buffers that a message hands over. */
export function getTransferList(message: Request | Reply): ArrayBuffer[] {
  if ("bytes" in message) return [message.bytes.buffer];
  return "spare" in message && message.spare ? [message.spare] : [];
}

/** Replies that wait for their reader, or a reader that waits for one. */
export class Mailbox {
  readonly #replies: (Reply | Error)[] = [];
  #wake: (() => void) | undefined;

  put(reply: Reply | Error): void {
    this.#replies.push(reply);
    this.#wake?.();
  }

  async take(): Promise<Reply> {
    while (this.#replies.length === 0)
      await new Promise<void>((wake) => {
        this.#wake = wake;
      });
    const reply = this.#replies.shift()!;
    if (reply instanceof Error) throw reply;
    return reply;
  }
}
