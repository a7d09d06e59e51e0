import type { Command } from "commander";
import type { DemangleFlags } from "./flags.ts";

export function defineDemangle(program: Command): void {
  program
    .command("demangle")
    .summary("turn Java, C++ and Rust symbols into readable names")
    .description("Turn Java, C++ and Rust symbols into readable names. All other text passes through unchanged.")
    .argument("[names...]", "symbols, or text that holds some (default: standard input)")
    .option("--return-type", "start Java methods with their return type")
    .action(async (names: string[], flags: DemangleFlags) => (await import("./run.ts")).runDemangle(names, flags));
}
