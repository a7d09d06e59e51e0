#!/usr/bin/env node
// The launcher. The program is CommonJS, and a command loads its code on use: see rolldown.config.ts.
import { enableCodeCache } from "./code-cache.ts";

enableCodeCache(process.argv.slice(2));
require("./main.js");
