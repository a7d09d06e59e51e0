import { spawn } from "node:child_process";
import { logLine } from "../../output.ts";

/** `$BROWSER`, or the desktop's opener. With no display, `xdg-open` would start a text browser in this terminal. */
export function findBrowserCommand(): string | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  if (BROWSER) return BROWSER;
  if (SSH_CONNECTION) return undefined;
  if (process.platform === "darwin") return "open";
  if (process.platform === "win32") return "explorer";
  return DISPLAY || WAYLAND_DISPLAY ? "xdg-open" : undefined;
}

export function openBrowser(command: string, url: string): void {
  spawn(command, [url], { stdio: "ignore", detached: true })
    .on("error", () => logLine(`perfloom: cannot start ${command}; open the URL yourself, or set BROWSER to a program`))
    .unref();
}
