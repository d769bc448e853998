function count(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum = (sum * 31 + i) | 0;
  return sum;
}

for (const end = Date.now() + 500; Date.now() < end; ) globalThis.sink = count(1000000);
