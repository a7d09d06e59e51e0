// Prints the option that loads the agent into a JVM: agent-option DIRECTORY
import { buildAgent, jvmOptions } from "@perfloom/jvmti-agent";

console.log(jvmOptions(await buildAgent(), process.argv[2]!).find((option) => option.startsWith("-agentpath")));
