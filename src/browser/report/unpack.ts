/** The text that the page carries, compressed and in base 64, in the element of this id. */
export function unpack(id: string): Promise<string> {
  const bytes = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ''), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).text();
}
