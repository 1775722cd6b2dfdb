import { FIGURE_STYLE } from './html/figure.ts';

export const STYLE = `${FIGURE_STYLE}
:root { color-scheme: light; }
body { max-width: 880px; margin: 2.5rem auto; padding: 0 1.25rem; color: #1c2127; background: #fff;
  font: 15px/1.5 system-ui, Helvetica, Arial, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 1.7rem; line-height: 1.25; }
h2 { margin: 2.6rem 0 0.8rem; padding-bottom: 0.25rem; border-bottom: 1px solid #d4d8dd; font-size: 1.2rem; }
h3 { margin: 1.6rem 0 0.3rem; font-size: 1rem; }
.about, .note, figcaption { margin: 0.35rem 0 0; color: #555e69; font-size: 0.86rem; }
.answer, .caution { margin: 1.1rem 0 0; padding: 0.7rem 1.1rem; border-left: 4px solid #0072b2; background: #f0f6fa; }
.answer p { margin: 0.35rem 0; }
.answer p:first-child { font-size: 1.2rem; font-weight: 600; line-height: 1.4; }
.caution { border-color: #d55e00; background: #fdf4ec; }
nav { margin-top: 1.4rem; font-size: 0.9rem; }
nav p { margin: 0; font-weight: 600; }
nav ul { margin: 0.2rem 0 0; padding: 0; columns: 15rem; list-style: none; }
nav li { padding: 0.1rem 0; break-inside: avoid; }
nav a { color: #0072b2; text-decoration: none; }
#chooser { margin-top: 1.8rem; padding: 0.5rem 0.8rem; border: 1px solid #d4d8dd; background: #f6f7f8; }
#chooser form:not([hidden]) { display: flex; flex-wrap: wrap; gap: 0.3rem 1.1rem; }
#chooser label { max-width: 100%; font-size: 0.86rem; }
#chooser select { max-width: min(100%, 16rem); margin-left: 0.4rem; padding: 0.15rem; font: inherit; }
@media screen and (min-width: 700px) and (min-height: 600px) {
  #chooser:has(form:not([hidden])) { position: sticky; top: 0; z-index: 1; }
  #results section { scroll-margin-top: 6rem; }
}
dl { display: grid; grid-template-columns: 10.5rem minmax(0, 1fr); column-gap: 1rem; margin: 0; }
dt { grid-column: 1; font-weight: 600; }
dd { grid-column: 2; margin: 0.3rem 0 0; white-space: pre-line; }
dt, dt + dd { margin-top: 0.5rem; }
@media (max-width: 560px) { dl { display: block; } dt + dd { margin-top: 0; } }
section > p { margin: 0.4rem 0; }
.table { margin: 1.1rem 0; }
/* A shadow at the edge shows that there is more to scroll to. At the end, the white that scrolls along covers it. */
.scroll { overflow-x: auto; background: linear-gradient(#fff, #fff) right / 14px no-repeat local,
  linear-gradient(to left, #0003, #0000) right / 14px no-repeat; }
summary { margin-top: 0.3rem; color: #0072b2; font-size: 0.86rem; cursor: pointer; overflow-anchor: none; }
@media screen { .table:has(details:not([open])) .folded { display: none; } }
table { min-width: min(100%, 26rem); border-collapse: collapse; font-size: 0.86rem; font-variant-numeric: tabular-nums; }
caption { max-width: calc(100vw - 2.5rem); padding-bottom: 0.2rem; font-size: 1rem; font-weight: 600; text-align: left; }
th, td { padding: 0.22rem 0.55rem; border-bottom: 1px solid #e6e9ec; text-align: left; vertical-align: top; }
th { border-bottom-color: #8a939d; font-weight: 600; vertical-align: bottom; }
th:first-child, td:first-child { padding-left: 0; }
.wide table { font-size: 0.8rem; }
.wide th, .wide td { padding-left: 0.1rem; }
/* Where the window has room beside the text, a wide table takes some of it. */
@media screen and (min-width: 960px) {
  #results .wide { margin-right: max(-14rem, 440px + 1.5rem - 50vw); }
}
.number { text-align: right; }
td { white-space: nowrap; }
td.long { min-width: 9em; white-space: normal; overflow-wrap: anywhere; }
pre { margin: 0; padding: 0.7rem 0.9rem; background: #f6f7f8; font-size: 0.72rem; white-space: pre-wrap; overflow-wrap: anywhere; }
@media screen and (max-width: 480px) {
  body { margin: 1.2rem auto; padding: 0 0.8rem; }
  h1 { font-size: 1.4rem; }
  .answer, .caution { padding: 0.5rem 0.7rem; }
  .answer p:first-child { font-size: 1.05rem; }
}
@page { margin: 16mm; }
@media print {
  body { max-width: none; margin: 0; padding: 0; font-size: 10pt; print-color-adjust: exact; }
  h2, h3 { break-after: avoid; }
  figure, tr, .answer { break-inside: avoid; }
  caption { font-size: 10pt; break-after: avoid; }
  .scroll { overflow: visible; background: none; }
  .table details, #chooser form, #chooser:not(.chosen) { display: none; }
  pre { font-size: 8pt; }
  .table table { font-size: min(8pt, 145vw / var(--letters)); }
  .table th, .table td { padding: 0.25em 0.5em; }
  .wide td { white-space: normal; }
}
`;
