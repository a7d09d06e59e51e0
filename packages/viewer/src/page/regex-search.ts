// A regular expression can take exponential time, so it runs in a worker, which can be terminated.

const TIMEOUT_MS = 2000;
const WORKER_SOURCE = `onmessage = ({ data: { pattern, texts } }) => {
  postMessage("started");
  postMessage(Uint8Array.from(texts[0], (_, row) => texts.some((column) => pattern.test(column[row]))));
};`;

interface TrustedTypePolicyFactory {
  createPolicy(name: string, rules: { createScriptURL(url: string): string }): typeof rules;
}

let workerUrl: string | undefined;
let cancelSearch: (() => void) | undefined;

/** Calls `onResult` with a 1 for each row that matches, or with why there is no result. It cancels the previous search. */
export function searchRegex(
  texts: readonly (readonly string[])[],
  query: string,
  onResult: (result: Uint8Array | string) => void,
): void {
  cancelRegexSearch();
  let pattern: RegExp;
  try {
    pattern = new RegExp(query, "i");
  } catch (error) {
    onResult(`Invalid regular expression: ${(error as Error).message.replace(/^.*: /s, "").toLowerCase()}`);
    return;
  }
  workerUrl ??= createWorkerUrl();
  const worker = new Worker(workerUrl);
  let timer: number | undefined;
  cancelSearch = () => {
    clearTimeout(timer);
    worker.onmessage = null;
    worker.terminate();
  };
  const finish = (result: Uint8Array | string) => {
    cancelRegexSearch();
    onResult(result);
  };
  worker.onmessage = ({ data }) => {
    if (data !== "started") finish(data);
    else timer = window.setTimeout(finish, TIMEOUT_MS, `The regular expression timed out after ${TIMEOUT_MS / 1000} s`);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    finish("The regular expression is too complex");
  };
  worker.postMessage({ pattern, texts });
}

export function cancelRegexSearch(): void {
  cancelSearch?.();
  cancelSearch = undefined;
}

function createWorkerUrl(): string {
  const url = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypePolicyFactory };
  return trustedTypes?.createPolicy("regex-worker", { createScriptURL: () => url }).createScriptURL(url) ?? url;
}
