// One script serves the page and its workers, so that the file holds the engine once. Each starts only its own part.
if (typeof document === 'undefined') {
  // The loading is all in this script, so it ends before the first message is delivered.
  import('./worker.ts').then(({ serve }) => serve());
} else {
  const { src } = document.currentScript as HTMLScriptElement;
  import('./page.ts').then(({ startPage }) => startPage(src));
}
