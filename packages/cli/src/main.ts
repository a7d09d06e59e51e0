import { checkArgumentEncoding } from "./check-arguments.ts";
import { exitOnClosedPipe, reportFailure } from "./failure.ts";
import { createProgram } from "./program.ts";

async function runProgram(): Promise<void> {
  exitOnClosedPipe();
  checkArgumentEncoding(process.argv.slice(2));
  await createProgram(process.argv[2]).parseAsync();
}

runProgram().catch(reportFailure);
