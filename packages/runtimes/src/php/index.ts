import type { Runtime } from "../runtime.ts";

export const php: Runtime = {
  name: "php",
  binaryName: /^(php(-fpm|-cgi)?[\d.]*$|opcache\.so)/,
  processName: /^php(-fpm|-cgi)?[\d.]*$/,
  advice: { missingJitDump: "Record with perfloom record -- php ..., or set opcache.jit_debug=16 in php.ini" },
};
