// A JIT workload that compiles new functions without pause, so that code addresses are reused.
const end = Date.now() + 1000 * Number(process.argv[2]);
let total = 0;
for (let id = 0; Date.now() < end; id++) {
  const body = `let sum = 0; for (let i = 0; i < 300; i++) sum += (i * ${id}) % (n + 1); return sum;`;
  const work = new Function(`return function work${id}(n) { ${body} }`)();
  for (let n = 0; n < 200; n++) total += work(n);
}
console.log(total);
