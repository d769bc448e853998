function count(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum = (sum * 31 + i) | 0;
  return sum;
}

function till() {
  for (const end = Date.now() + 2500; Date.now() < end; ) globalThis.sink = count(100000);
}

till();
