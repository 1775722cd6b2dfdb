/** A bundle of src/browser/report, as scripts/pages.mjs makes it, and the hash by which a page's policy lets it run. */
declare const code: { readonly text: string; readonly hash: string };
export default code;
